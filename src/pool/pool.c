#include "pool/blob.h"
#include "pool/download.h"

/* Between two looks at the running downloads. */
#define TICK (25 * G_TIME_SPAN_MILLISECOND)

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
    pool->staging = g_build_filename(config->state, "partial", NULL);
    pool->workers = pw_workers_new(net ? wake : NULL, net);
    pool->flusher = pw_flusher_new();
    pool->blobs = g_ptr_array_new_with_free_func((GDestroyNotify)pw_blob_free);
    pool->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    pool->readings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pw_file_unref);
    pool->admitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return pool;
}

void pw_pool_free(PwPool *pool)
{
    pw_workers_free(pool->workers);
    pw_flusher_free(pool->flusher);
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
    for (unsigned i = 0; i < pool->blobs->len; i++) {
        const PwBlob *blob = pool->blobs->pdata[i];
        staged += blob->state == PW_BLOB_READY && !blob->pool_path ? blob->size : 0;
    }
    pool->space = pw_space_measure(pool->config, staged);
    pool->progress = (PwProgress){.activity = "downloading"};
}

static void tick(PwPool *pool)
{
    PwProgress progress = pool->progress;
    progress.bytes_done += pw_downloads_tend(pool);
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

char *pw_pool_path(const PwPool *pool, const PwFile *file, const char *suffix)
{
    g_autofree char *path = pw_file_pool_path(file);
    return g_strconcat(pool->config->root, "/", path, suffix, NULL);
}

static int compare_sizes(const void *a, const void *b)
{
    guint64 size_a = (guint64)(*(PwFile *const *)a)->size;
    guint64 size_b = (guint64)(*(PwFile *const *)b)->size;
    return (size_a < size_b) - (size_a > size_b);
}

GPtrArray *pw_pool_largest_first(const GPtrArray *files)
{
    GPtrArray *sorted = g_ptr_array_sized_new(files->len);
    for (unsigned i = 0; i < files->len; i++)
        g_ptr_array_add(sorted, files->pdata[i]);
    g_ptr_array_sort(sorted, compare_sizes);
    return sorted;
}

void pw_pool_blame(PwFile *file, const GError *error)
{
    g_clear_error(&file->error);
    file->error = g_error_copy(error);
    if (!pw_error_is(error, PW_ERROR_UNREACHABLE) && !pw_error_is(error, PW_ERROR_STOPPED) &&
        !strstr(error->message, file->name->text))
        pw_fail_prefix(&file->error, "%s", file->name->text);
}
