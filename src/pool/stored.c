/* Looks at the files that are in the pool. */
#include "base/clock.h"
#include "base/digest.h"
#include "base/fs.h"
#include "model/layout.h"
#include "pool/internal.h"

#include <sys/stat.h>

bool pw_pool_has(const PwPool *pool, const PwFile *file)
{
    if (!file->sha256)
        return false;
    g_autofree char *path = pw_pool_path(pool, file, NULL);
    g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
    gint64 size = pw_fs_size(path);
    return size >= 0 && size == file->size &&
           (!pw_file_is_wheel(file) || pw_fs_size(metadata_path) > 0);
}

static bool has_sound_metadata(const PwFile *file, const char *path)
{
    g_autofree char *sha256 = pw_file_is_wheel(file) ? pw_digest_file("sha256", path, NULL) : NULL;
    return sha256 && g_str_equal(sha256, file->metadata_sha256 ?: sha256);
}

bool pw_pool_load_metadata(const PwPool *pool, PwFile *file, GError **error)
{
    g_autofree char *path = pw_pool_path(pool, file, NULL);
    g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
    if (has_sound_metadata(file, metadata_path) &&
        pw_pool_read_path(file, metadata_path, true, NULL))
        return true;
    if (pw_fs_size(path) < 0)
        return pw_fail(error, PW_ERROR_NOT_FOUND, "%s is missing", path);
    return pw_pool_read_path(file, path, false, error) || pw_fail_prefix(error, "%s", path);
}

typedef struct {
    PwPool *pool;
    const PwFile *file;
    char *damage;
} Check;

static char *find_damage(const PwPool *pool, const PwFile *file, const char *suffix,
                         const char *wanted)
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
    const PwFile *file = check->file;
    check->damage = find_damage(check->pool, file, NULL, file->sha256);
    if (!check->damage && pw_file_is_wheel(file))
        check->damage = find_damage(check->pool, file, ".metadata", file->metadata_sha256);
}

static void after_check(void *data)
{
    const Check *check = data;
    check->pool->progress.files_done++;
    check->pool->progress.bytes_done += MAX(check->file->size, 0);
}

static int compare_checks(const void *a, const void *b)
{
    gint64 size_a = (*(Check *const *)a)->file->size, size_b = (*(Check *const *)b)->file->size;
    return (size_a < size_b) - (size_a > size_b);
}

GPtrArray *pw_pool_verify(PwPool *pool, const GPtrArray *files)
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
    for (unsigned i = 0; i < files->len; i++)
        g_ptr_array_add(damage, checks[i].damage);
    return damage;
}

static bool list_digest(GPtrArray *files, const char *parent, const char *sha256, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, sha256, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(PwFile) file = pw_file_new(names->pdata[i], NULL);
        struct stat info;
        if (!file || lstat(path, &info) != 0 || !S_ISREG(info.st_mode))
            continue;
        file->sha256 = g_strdup(sha256);
        file->size = info.st_size;
        file->upload_time = pw_clock_format(info.st_mtime);
        g_ptr_array_add(files, g_steal_pointer(&file));
    }
    return names != NULL;
}

static bool list_prefix(GPtrArray *files, const char *parent, const char *prefix, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, prefix, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    for (unsigned i = 0; names && i < names->len; i++)
        if (pw_sha256_is_valid(names->pdata[i]) && g_str_has_prefix(names->pdata[i], prefix) &&
            !list_digest(files, folder, names->pdata[i], error))
            return false;
    return names != NULL;
}

GPtrArray *pw_pool_list(const PwPool *pool, GError **error)
{
    g_autofree char *folder = g_build_filename(pool->config->root, PW_POOL_FOLDER, NULL);
    g_autoptr(GPtrArray) files = pw_file_array_new();
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    for (unsigned i = 0; names && i < names->len; i++)
        if (strlen(names->pdata[i]) == 2 && !list_prefix(files, folder, names->pdata[i], error))
            return NULL;
    return names ? g_steal_pointer(&files) : NULL;
}
