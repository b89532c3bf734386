#include "pool/in_place.h"

#include "base/batch.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/stop.h"
#include "base/text.h"
#include "pool/blob.h"

#include <sys/stat.h>

/* An old file that is not the pool's own. */
typedef struct {
    const PwLink *link;
    char *path, *pool_path;
    bool is_on_same_device, is_pool_intact;
    char *sha256; /* NULL if it cannot be read */
} Copy;

void pw_in_place_begin(PwPool *pool, const char *staging)
{
    pw_text_set(&pool->staging, staging);
    pool->has_staging = false;
    pool->links_in_place = true;
}

bool pw_in_place_is_bad_file(const PwPool *pool, const PwLink *link)
{
    const PwBlob *blob = pw_blob_find(pool, link);
    return pw_error_is(link->error, PW_ERROR_NOT_FOUND) ||
           pw_error_is(link->error, PW_ERROR_INVALID) || (blob && blob->is_corrupt);
}

static void clear_copy(void *data)
{
    Copy *copy = data;
    g_free(copy->path);
    g_free(copy->pool_path);
    g_free(copy->sha256);
}

static GArray *find_copies(const PwPool *pool, const PwLinkArray *links)
{
    GArray *copies = g_array_new(false, false, sizeof(Copy));
    g_array_set_clear_func(copies, clear_copy);
    PW_FOREACH(const PwLink, link, links) {
        PwFile file = pw_link_file(link);
        Copy copy = {link, pw_pool_path_in_place(pool, link->url),
                     .pool_path = pw_pool_path(pool, &file, NULL)};
        struct stat old, ours;
        if (copy.path && stat(copy.path, &old) == 0 && stat(copy.pool_path, &ours) == 0 &&
            (old.st_dev != ours.st_dev || old.st_ino != ours.st_ino)) {
            copy.is_on_same_device = old.st_dev == ours.st_dev;
            g_array_append_val(copies, copy);
        } else {
            clear_copy(&copy);
        }
    }
    return copies;
}

/* Neither need have been read in this run, and a good file must not give way to a damaged one. */
static void hash_copy(unsigned turn, void *copies)
{
    Copy *copy = &g_array_index((GArray *)copies, Copy, turn);
    copy->sha256 = pw_digest_file("sha256", copy->path, NULL);
    g_autofree char *ours = pw_digest_file("sha256", copy->pool_path, NULL);
    copy->is_pool_intact = g_strcmp0(ours, copy->link->sha256) == 0;
}

static bool join(PwBatch *batch, const Copy *copy, GError **error)
{
    if (g_strcmp0(copy->sha256, copy->link->sha256) != 0)
        return pw_fail(error, PW_ERROR_FAILED,
                       "it does not have the sha256 that its page gave, and the pool's copy has");
    if (!copy->is_pool_intact)
        return pw_fail(error, PW_ERROR_FAILED, "the pool's copy is damaged; run `pinwheel verify`");
    if (!copy->is_on_same_device)
        return pw_fail(error, PW_ERROR_FAILED, "the pool is on another filesystem");
    return pw_batch_link(batch, copy->pool_path, copy->path, error);
}

bool pw_in_place_share(PwPool *pool, const PwLinkArray *links, const char *index,
                       PwProblems *problems, GError **error)
{
    g_autoptr(GArray) copies = find_copies(pool, links);
    pw_parallel_for(copies->len, hash_copy, copies);
    if (!pw_stop_check(error))
        return false;
    g_autoptr(PwBatch) batch = pw_batch_new(pool->config->root);
    PW_FOREACH_VALUE(const Copy, copy, copies) {
        g_autoptr(GError) cause = NULL;
        if (!join(batch, copy, &cause))
            pw_problems_add(problems, PW_PROBLEM_STORED_TWICE, index, copy->link->name->project,
                            "%s stays a file of its own, beside the pool's: %s", copy->path,
                            cause->message);
    }
    return pw_batch_commit(batch, error);
}
