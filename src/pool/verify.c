/* Hashes stored files, on the workers. */
#include "base/digest.h"
#include "base/stop.h"
#include "pool/internal.h"

typedef struct {
    PwPool *pool;
    PwFile *file;
    char *damage;
} Check;

static char *find_damage(const PwPool *pool, PwFile *file, const char *suffix, const char *wanted)
{
    g_autofree char *path = pw_pool_path(pool, file, suffix);
    g_autoptr(GError) error = NULL;
    g_autofree char *sha256 = pw_digest_file("sha256", path, &error);
    if (pw_error_is(error, PW_ERROR_NOT_FOUND))
        return g_strdup_printf("%s is missing", path);
    if (error)
        return g_strdup(error->message);
    return wanted && !g_str_equal(sha256, wanted)
               ? g_strdup_printf("%s is damaged: its sha256 is %s, not %s", path, sha256, wanted)
               : NULL;
}

static void run_check(void *data)
{
    Check *check = data;
    PwFile *file = check->file;
    check->damage = find_damage(check->pool, file, NULL, file->sha256);
    if (!check->damage && pw_filename_is_wheel(file->name))
        check->damage = find_damage(check->pool, file, ".metadata", file->metadata_sha256);
}

static void after_check(void *data)
{
    const Check *check = data;
    check->pool->progress.files_done++;
    check->pool->progress.bytes_done += MAX(check->file->size, 0);
}

static void note_damage(PwPool *pool, const Check *check)
{
    g_autofree char *path = pw_file_pool_path(check->file);
    if (check->damage)
        g_hash_table_insert(pool->damage, g_steal_pointer(&path), g_strdup(check->damage));
    else
        g_hash_table_remove(pool->damage, path);
}

static int compare_checks(const void *a, const void *b)
{
    gint64 size_a = (*(Check *const *)a)->file->size, size_b = (*(Check *const *)b)->file->size;
    return (size_a < size_b) - (size_a > size_b);
}

GPtrArray *pw_pool_verify(PwPool *pool, const PwFileArray *files)
{
    g_autofree Check *checks = g_new0(Check, files->len);
    g_autoptr(GPtrArray) largest_first = g_ptr_array_new();
    pool->progress = (PwProgress){.activity = "verifying", .files_total = files->len};
    for (unsigned i = 0; i < files->len; i++) {
        checks[i] = (Check){.pool = pool, .file = files->pdata[i]};
        pool->progress.bytes_total += MAX(checks[i].file->size, 0);
        g_ptr_array_add(largest_first, &checks[i]);
    }
    g_ptr_array_sort(largest_first, compare_checks);
    for (unsigned i = 0; i < files->len; i++)
        pw_workers_submit(pool->workers,
                          (PwTask){run_check, after_check, .data = largest_first->pdata[i]});
    pw_pool_run(pool);
    GPtrArray *damage = g_ptr_array_new_full(files->len, g_free);
    for (unsigned i = 0; i < files->len; i++) {
        g_ptr_array_add(damage, checks[i].damage);
        /* A check that a signal cut short says nothing about the file. */
        if (!pw_stop_requested())
            note_damage(pool, &checks[i]);
    }
    return damage;
}
