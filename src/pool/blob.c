#include "pool/blob.h"

#include "base/fs.h"
#include "pool/download.h"

#include <sys/stat.h>

static void obtain(PwBlob *blob);

char *pw_blob_key(const PwLink *link)
{
    if (link->sha256)
        return g_strdup(link->sha256);
    g_autofree char *text = g_strconcat(link->url ?: "", "\n", link->validator ?: "",
                                        link->secret_url ? link->name->text : NULL, NULL);
    return pw_sha256(text, strlen(text));
}

PwBlob *pw_blob_find(const PwPool *pool, const PwLink *link)
{
    g_autofree char *key = pw_blob_key(link);
    PwBlob *blob = g_hash_table_lookup(pool->by_key, key);
    if (blob && blob->state == PW_BLOB_FAILED &&
        (g_strcmp0(pw_link_address(blob->expected), pw_link_address(link)) != 0 ||
         blob->expected->source != link->source || blob->expected->size != link->size))
        return NULL;
    return blob;
}

bool pw_blob_seems_staged(const PwPool *pool, const PwLink *link)
{
    g_autofree char *path = g_strconcat(pool->staging, "/", link->sha256, ".metadata", NULL);
    return link->sha256 && pw_fs_size(path) >= 0;
}

/* "md5" for a validator of "md5=HEX". NULL if the validator is no digest that we can compute. */
static char *validator_algorithm(const char *validator)
{
    g_autofree char *name = validator ? g_strndup(validator, strcspn(validator, "=")) : NULL;
    g_autoptr(PwDigest) digest = name && strchr(validator, '=') ? pw_digest_new(name) : NULL;
    return digest ? g_steal_pointer(&name) : NULL;
}

static PwBlob *new_blob(PwPool *pool, const PwLink *link)
{
    PwBlob *blob = g_new0(PwBlob, 1);
    blob->pool = pool;
    PwFile file = pw_link_file(link);
    blob->expected = pw_link_for_file(&file);
    pw_link_take_address(blob->expected, link);
    blob->key = pw_blob_key(link);
    blob->part.path = g_strconcat(pool->staging, "/", blob->key, NULL);
    blob->part.other_algorithm = link->sha256 ? NULL : validator_algorithm(link->validator);
    blob->has_leftover = pw_fs_size(blob->part.path) >= 0;
    g_ptr_array_add(pool->blobs, blob);
    g_hash_table_replace(pool->by_key, blob->key, blob);
    return blob;
}

void pw_blob_free(PwBlob *blob)
{
    pw_link_unref(blob->expected);
    g_clear_pointer(&blob->bytes, g_bytes_unref);
    pw_part_clear(&blob->part);
    pw_contents_clear(&blob->contents);
    g_clear_error(&blob->error);
    g_free(blob->key);
    g_free(blob->sha256);
    g_free(blob->metadata_sha256);
    g_free(blob->pool_path);
    g_free(blob->pool_metadata_path);
    g_free(blob);
}

static void finish(PwBlob *blob)
{
    PwPool *pool = blob->pool;
    blob->state = blob->error ? PW_BLOB_FAILED : PW_BLOB_READY;
    pool->progress.files_done += blob->is_counted;
    pool->progress.bytes_done += blob->is_in_place ? blob->size : 0;
    if (!blob->error && !blob->pool_path)
        pw_flusher_note_file(pool->flusher, pool->staging);
    /* A file without a hash is about to learn it, and will be looked up by it. */
    const PwBlob *same_bytes = blob->error ? NULL : g_hash_table_lookup(pool->by_key, blob->sha256);
    if (!blob->error && (!same_bytes || same_bytes->state != PW_BLOB_READY))
        g_hash_table_replace(pool->by_key, blob->sha256, blob);
    PwFile file = {.name = blob->expected->name, .sha256 = blob->sha256, .size = blob->size};
    if (!blob->error && pool->watch.on_ready)
        pool->watch.on_ready(&file, blob->contents.facts, pool->watch.data);
    g_clear_pointer(&blob->contents.facts, pw_wheel_facts_unref);
}

void pw_pool_watch(PwPool *pool, PwPoolWatch watch)
{
    pool->watch = watch;
}

char *pw_pool_find_copy(const PwPool *pool, PwFile *file)
{
    const PwBlob *blob = g_hash_table_lookup(pool->by_key, file->sha256);
    if (blob && blob->state == PW_BLOB_READY)
        return g_strdup(blob->pool_path ?: blob->part.path);
    return pw_pool_has(pool, file) ? pw_pool_path(pool, file, NULL) : NULL;
}

static bool has_digest(const PwBlob *blob)
{
    return pw_link_has_digest(blob->expected);
}

/* Why a corrupt copy is worth fetching again, or NULL. */
static const char *reason_to_retry(const PwBlob *blob)
{
    if (blob->is_multipart && blob->bad_copies == 0)
        return "its parts do not add up";
    bool has_tries = blob->bad_copies < blob->pool->config->net.retries;
    return blob->may_be_bad_transfer && has_tries ? "it came damaged" : NULL;
}

static void after_work(void *data)
{
    PwBlob *blob = data;
    const char *reason = blob->is_corrupt ? reason_to_retry(blob) : NULL;
    if (reason) {
        pw_events_note(blob->pool->events, "%s: %s; starting again", blob->expected->name->text,
                       reason);
        g_clear_error(&blob->error);
        blob->bad_copies++;
        blob->is_corrupt = blob->has_leftover = false;
        obtain(blob);
    } else if (blob->error || blob->sha256) {
        finish(blob);
    } else {
        obtain(blob);
    }
}

static void hand_to_worker(PwBlob *blob, PwBlobState state, void (*work)(void *data))
{
    blob->state = state;
    pw_workers_submit(blob->pool->workers, (PwTask){work, after_work, blob, .lane = &blob->lane});
}

static void after_download(const PwDownloadResult *result, void *data)
{
    PwBlob *blob = data;
    blob->size = result->size;
    blob->is_multipart = result->is_multipart && !result->error;
    blob->was_refused = result->was_refused;
    /* A body of no stated size that has outgrown the disk would only do so again. */
    blob->may_be_bad_transfer = !has_digest(blob) && (!result->error || blob->expected->size >= 0);
    blob->error = result->error ? g_error_copy(result->error) : NULL;
    if (!result->error)
        hand_to_worker(blob, PW_BLOB_CHECKING, pw_blob_check);
    else if (result->has_wrong_size)
        hand_to_worker(blob, PW_BLOB_CHECKING, pw_blob_discard);
    else
        finish(blob);
}

static PwDownloadOrder begin_receiving(PwBlob *blob)
{
    blob->state = PW_BLOB_RECEIVING;
    blob->pool->progress.files_total += !blob->is_counted;
    blob->is_counted = true;
    return (PwDownloadOrder){blob->expected,     has_digest(blob), &blob->part,    &blob->lane,
                             blob->has_leftover, blob->bad_copies, after_download, blob};
}

static bool make_staging(PwPool *pool, GError **error)
{
    pool->has_staging = pool->has_staging || pw_fs_make_dirs(pool->staging, error);
    return pool->has_staging;
}

static bool make_room(PwBlob *blob)
{
    struct stat info;
    bool is_there = blob->has_leftover && stat(blob->part.path, &info) == 0;
    return make_staging(blob->pool, &blob->error) &&
           (blob->expected->size < 0 || blob->bad_copies > 0 ||
            pw_space_take(&blob->pool->space, blob->expected->size,
                          is_there ? info.st_blocks * 512 : 0, &blob->error));
}

static void obtain(PwBlob *blob)
{
    const char *url = blob->expected->url;
    bool is_local = blob->bytes || (url && g_str_has_prefix(url, "file:"));
    if (!is_local && (!url || !blob->pool->net))
        pw_fail(&blob->error, PW_ERROR_FAILED,
                "it is not whole in the pool, and has no upstream to fetch it from; add it again");
    if (url && blob->pool->links_in_place &&
        (blob->pool_path = pw_pool_path_in_place(blob->pool, url))) {
        blob->is_in_place = blob->is_counted = true;
        blob->pool->progress.files_total++;
        blob->size = pw_fs_size(blob->pool_path);
        blob->pool->progress.bytes_total += blob->size;
        hand_to_worker(blob, PW_BLOB_COPYING, pw_blob_check_in_place);
    } else if (blob->error || !make_room(blob)) {
        finish(blob);
    } else if (is_local) {
        hand_to_worker(blob, PW_BLOB_COPYING, pw_blob_copy);
    } else {
        PwDownloadOrder order = begin_receiving(blob);
        pw_download_start(blob->pool, &order);
    }
}

void pw_blob_want(PwPool *pool, const PwLink *link, GBytes *bytes)
{
    const PwBlob *known = pw_blob_find(pool, link);
    if (known && !(bytes && known->state == PW_BLOB_FAILED))
        return;
    PwBlob *blob = new_blob(pool, link);
    blob->bytes = bytes ? g_bytes_ref(bytes) : NULL;
    PwFile file = pw_link_file(link);
    g_autofree char *stored = link->sha256 ? pw_pool_path(pool, &file, NULL) : NULL;
    if ((blob->has_leftover && has_digest(blob)) || (stored && pw_fs_size(stored) >= 0))
        hand_to_worker(blob, PW_BLOB_LOOKING, pw_blob_look);
    else
        obtain(blob);
}

bool pw_blob_adopt(PwPool *pool, const PwLink *link, PwTransfer *transfer, const PwHead *head,
                   GError **error)
{
    pw_transfer_cancel(transfer);
    if (pw_blob_find(pool, link))
        return false;
    PwBlob *blob = new_blob(pool, link);
    if (!make_room(blob)) {
        finish(blob);
        return false;
    }
    PwDownloadOrder order = begin_receiving(blob);
    return pw_download_adopt(pool, &order, transfer, head, error);
}
