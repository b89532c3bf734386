#include "base/batch.h"
#include "base/fs.h"
#include "pool/blob.h"
#include "pool/download.h"

/* Between two looks at the running downloads. */
#define TICK (25 * G_TIME_SPAN_MILLISECOND)

#define STAGING "partial"

static void wake(void *net)
{
    pw_net_wake(net);
}

PwPool *pw_pool_new(const PwConfig *config, PwNet *net, const PwEvents *events)
{
    PwPool *pool = g_new0(PwPool, 1);
    pool->config = config;
    pool->net = net;
    pool->events = events;
    pool->staging = g_build_filename(config->state, STAGING, NULL);
    pool->workers = pw_workers_new(net ? wake : NULL, net);
    pool->flusher = pw_flusher_new();
    pool->blobs = g_ptr_array_new_with_free_func((GDestroyNotify)pw_blob_free);
    pool->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    pool->readings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pw_link_unref);
    pool->admitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    pool->damage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return pool;
}

PwPool *pw_pool_new_scratch(const PwConfig *config, const char *folder, PwNet *net,
                            const PwEvents *events, GError **error)
{
    char *staging = folder ? g_strdup(folder) : g_dir_make_tmp("pinwheel-XXXXXX", error);
    if (!staging)
        return NULL;
    PwPool *pool = pw_pool_new(config, net, events);
    g_free(pool->staging);
    pool->staging = staging;
    pool->is_scratch = true;
    return pool;
}

/* A sync may be staging the same file. That is harmless only where the name is the bytes' hash. */
void pw_pool_hand_over(PwPool *scratch)
{
    g_autofree char *staging = g_build_filename(scratch->config->state, STAGING, NULL);
    g_autoptr(PwBatch) batch = pw_batch_new(staging);
    PW_FOREACH(const PwBlob, blob, scratch->blobs) {
        if (blob->state != PW_BLOB_READY || blob->pool_path || !blob->expected->sha256)
            continue;
        g_autofree char *path = g_build_filename(staging, blob->key, NULL);
        g_autofree char *metadata = pw_blob_staged_metadata(blob);
        g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
        if (!pw_batch_move(batch, blob->part.path, path, NULL) ||
            (blob->metadata_sha256 && !pw_batch_move(batch, metadata, metadata_path, NULL)))
            return;
    }
    pw_batch_commit(batch, NULL);
}

void pw_pool_free(PwPool *pool)
{
    pw_workers_free(pool->workers);
    pw_flusher_free(pool->flusher);
    if (pool->is_scratch)
        pw_fs_remove_tree(pool->staging, NULL);
    g_hash_table_unref(pool->damage);
    g_hash_table_unref(pool->admitted);
    g_hash_table_unref(pool->readings);
    g_hash_table_unref(pool->by_key);
    g_ptr_array_unref(pool->blobs);
    g_free(pool->staging);
    g_free(pool);
}

void pw_pool_begin(PwPool *pool)
{
    gint64 staged = 0;
    PW_FOREACH(const PwBlob, blob, pool->blobs)
        staged += blob->state == PW_BLOB_READY && !blob->pool_path ? blob->size : 0;
    pool->space = pw_space_measure(pool->config, staged);
    pool->progress = (PwProgress){.activity = pool->links_in_place ? "importing" : "downloading"};
}

static void tick(PwPool *pool)
{
    PwProgress progress = pool->progress;
    progress.bytes_done += pw_downloads_poll(pool);
    if (progress.files_done < progress.files_total)
        pw_events_progress(pool->events, &progress);
}

void pw_pool_run(PwPool *pool)
{
    gint64 ticked_at = 0;
    while (pool->waiting > 0 || !pw_workers_are_idle(pool->workers)) {
        if (pool->waiting > 0)
            pw_net_step(pool->net);
        pw_workers_collect(pool->workers, pool->waiting == 0);
        gint64 now = g_get_monotonic_time();
        if (now - ticked_at >= TICK) {
            ticked_at = now;
            tick(pool);
        }
    }
    if (pool->progress.files_total > 0)
        pw_events_progress(pool->events, &pool->progress);
}

static int compare_sizes(const void *a, const void *b)
{
    guint64 size_a = (guint64)(*(PwLink *const *)a)->size;
    guint64 size_b = (guint64)(*(PwLink *const *)b)->size;
    return (size_a < size_b) - (size_a > size_b);
}

PwLinkArray *pw_pool_largest_first(const PwLinkArray *links)
{
    PwLinkArray *sorted = pw_link_array_borrowing();
    PW_FOREACH(PwLink, link, links)
        pw_link_array_append(sorted, link);
    g_ptr_array_sort(&sorted->untyped, compare_sizes);
    return sorted;
}

void pw_pool_set_error(PwLink *link, const GError *error)
{
    g_clear_error(&link->error);
    link->error = g_error_copy(error);
    if (!pw_error_is(error, PW_ERROR_UNREACHABLE) && !pw_error_is(error, PW_ERROR_STOPPED) &&
        !strstr(error->message, link->name->text))
        pw_fail_prefix(&link->error, "%s", link->name->text);
}
