/* Moves staged files into the pool, and clears out both. */
#include "base/batch.h"
#include "base/fs.h"
#include "model/layout.h"
#include "pool/blob.h"

#define KEY_LENGTH 64

typedef struct {
    PwPool *pool;
    PwBatch *batch;
    GHashTable *paths;  /* in the pool, that this batch fills */
    GHashTable *movers; /* each PwBlob that leaves the staging area, to one of those paths */
} Admission;

/* The first file with these bytes takes the staged copy. Any other name gets a copy of its own. */
static bool place(const Admission *admission, const char *stored, const char *staged,
                  const char *path, bool is_first, GError **error)
{
    PwBatch *batch = admission->batch;
    /* pw_in_place_share() tells of a file that could not be linked. */
    if (stored)
        return g_str_equal(stored, path) ||
               (admission->pool->links_in_place && pw_batch_link(batch, stored, path, NULL)) ||
               pw_batch_copy(batch, stored, path, error);
    return is_first ? pw_batch_move(batch, staged, path, error)
                    : pw_batch_copy(batch, staged, path, error);
}

static PwBlob *ready_blob(const PwPool *pool, PwFile *file)
{
    PwBlob *blob = file->sha256 ? g_hash_table_lookup(pool->by_key, file->sha256) : NULL;
    return blob && blob->state == PW_BLOB_READY ? blob : NULL;
}

static bool add_file(Admission *admission, PwFile *file, GError **error)
{
    const PwPool *pool = admission->pool;
    PwBlob *blob = ready_blob(pool, file);
    if (!blob)
        return true;
    char *path = pw_pool_path(pool, file, NULL);
    if (g_hash_table_contains(pool->admitted, path) ||
        g_hash_table_contains(admission->paths, path)) {
        g_free(path);
        return true;
    }
    g_hash_table_add(admission->paths, path);
    bool is_first = !g_hash_table_contains(admission->movers, blob);
    if (is_first)
        g_hash_table_insert(admission->movers, blob, path);
    g_autofree char *staged_metadata = pw_blob_staged_metadata(blob);
    g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
    return (!blob->metadata_sha256 || place(admission, blob->pool_metadata_path, staged_metadata,
                                            metadata_path, is_first, error)) &&
           place(admission, blob->pool_path, blob->part.path, path, is_first, error);
}

static void note_moved(void *key, void *path, void *data G_GNUC_UNUSED)
{
    PwBlob *blob = key;
    if (!blob->pool_path)
        blob->pool_path = g_strdup(path);
    if (!blob->pool_metadata_path)
        blob->pool_metadata_path = g_strconcat(path, ".metadata", NULL);
    if (!blob->expected->sha256)
        pw_part_forget_validator(&blob->part);
}

static void forget_damage(PwPool *pool, const char *path)
{
    /* The table's paths are below root. */
    g_hash_table_remove(pool->damage, path + strlen(pool->config->root) + 1);
}

static gboolean note_admitted(void *path, void *value G_GNUC_UNUSED, void *data)
{
    PwPool *pool = data;
    forget_damage(pool, path);
    g_hash_table_add(pool->admitted, path);
    return true;
}

/* The pool may be a filesystem of its own, so its temporary files are inside it. */
static PwBatch *new_batch(const PwPool *pool)
{
    g_autofree char *folder = g_build_filename(pool->config->root, PW_POOL_FOLDER, NULL);
    return pw_batch_new(folder);
}

bool pw_pool_admit(PwPool *pool, const PwFileArray *files, GError **error)
{
    g_autoptr(PwBatch) batch = new_batch(pool);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) movers = g_hash_table_new(NULL, NULL);
    Admission admission = {pool, batch, paths, movers};
    bool is_placed = true;
    for (unsigned i = 0; is_placed && i < files->len; i++)
        is_placed = add_file(&admission, files->pdata[i], error);
    if (!is_placed || !pw_flusher_wait(pool->flusher, error) || !pw_batch_commit(batch, error))
        return false;
    g_hash_table_foreach(movers, note_moved, NULL);
    g_hash_table_foreach_steal(paths, note_admitted, pool);
    return true;
}

static bool is_wanted(const PwPool *pool, const char *name)
{
    g_autofree char *key = g_strndup(name, KEY_LENGTH);
    const PwBlob *blob = g_hash_table_lookup(pool->by_key, key);
    if (!blob || blob->state != PW_BLOB_READY)
        return blob != NULL;
    /* Another blob may have turned out to have the same bytes, and stands in for this one. */
    return g_hash_table_lookup(pool->by_key, blob->sha256) == blob && g_str_equal(blob->key, key) &&
           !(blob->pool_path && (blob->pool_metadata_path || !blob->metadata_sha256));
}

bool pw_pool_sweep(PwPool *pool, bool abandon_downloads, GError **error)
{
    g_autofree char *folder = g_build_filename(pool->config->root, PW_POOL_FOLDER, NULL);
    if (!pw_batch_sweep(folder, error))
        return false;
    if (!abandon_downloads)
        return true;
    g_autoptr(GPtrArray) names = pw_fs_list(pool->staging, error);
    PW_FOREACH(char, name, names) {
        g_autofree char *path = g_build_filename(pool->staging, name, NULL);
        if (!is_wanted(pool, name) && !pw_fs_remove_tree(path, error))
            return false;
    }
    return names != NULL;
}

bool pw_pool_delete(PwPool *pool, const PwFileArray *files, GError **error)
{
    g_autoptr(PwBatch) batch = new_batch(pool);
    PW_FOREACH(PwFile, file, files) {
        g_autofree char *path = pw_pool_path(pool, file, NULL);
        g_autofree char *metadata_path = pw_pool_path(pool, file, ".metadata");
        /* The file goes last: while it is there, a later run can find it and finish the job. */
        pw_batch_remove(batch, metadata_path);
        pw_batch_remove(batch, path);
        g_hash_table_remove(pool->admitted, path);
        forget_damage(pool, path);
        g_hash_table_remove(pool->by_key, file->sha256);
    }
    return pw_batch_commit(batch, error);
}
