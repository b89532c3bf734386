/* Looks at the files that are in the pool. */

#include "base/digest.h"
#include "base/fs.h"
#include "base/stop.h"
#include "model/layout.h"
#include "pool/internal.h"

#include <sys/stat.h>

GHashTable *pw_pool_damage(PwPool *pool)
{
    return pool->damage;
}

const char *pw_pool_known_damage(const PwPool *pool, PwFile *file)
{
    g_autofree char *path = g_hash_table_size(pool->damage) ? pw_file_pool_path(file) : NULL;
    return path ? g_hash_table_lookup(pool->damage, path) : NULL;
}

bool pw_pool_has(const PwPool *pool, PwFile *file)
{
    if (!file->sha256 || pw_pool_known_damage(pool, file))
        return false;
    g_autofree char *path = pw_pool_path(pool, file, NULL);
    g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
    gint64 size = pw_fs_size(path);
    return size >= 0 && size == file->size &&
           (!pw_filename_is_wheel(file->name) || pw_fs_size(metadata_path) > 0);
}

static bool has_intact_metadata(PwLink *link, const char *path)
{
    g_autofree char *sha256 =
        pw_filename_is_wheel(link->name) ? pw_digest_file("sha256", path, NULL) : NULL;
    return sha256 && g_str_equal(sha256, link->metadata_sha256 ?: sha256);
}

bool pw_pool_load_metadata(const PwPool *pool, PwLink *link, GError **error)
{
    PwFile file = pw_link_file(link);
    g_autofree char *path = pw_pool_path(pool, &file, NULL);
    g_autofree char *metadata_path = g_strconcat(path, ".metadata", NULL);
    if (has_intact_metadata(link, metadata_path) &&
        pw_pool_read_path(link, metadata_path, true, NULL))
        return true;
    if (pw_fs_size(path) < 0)
        return pw_fail(error, PW_ERROR_NOT_FOUND, "%s is missing", path);
    return pw_pool_read_path(link, path, false, error) || pw_fail_prefix(error, "%s", path);
}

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

static bool list_digest(PwFileArray *files, const char *parent, const char *sha256, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, sha256, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    PW_FOREACH(const char, filename, names) {
        g_autofree char *path = g_build_filename(folder, filename, NULL);
        g_autoptr(PwFilename) name = pw_filename_parse(filename, NULL);
        struct stat info;
        if (!name || lstat(path, &info) != 0 || !S_ISREG(info.st_mode))
            continue;

        PwFile file = {name, (char *)sha256, .size = info.st_size};
        pw_file_array_append(files, pw_file_copy(&file));
    }
    return names != NULL;
}

static bool list_prefix(PwFileArray *files, const char *parent, const char *prefix, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, prefix, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    PW_FOREACH(char, name, names)
        if (pw_sha256_is_valid(name) && g_str_has_prefix(name, prefix) &&
            !list_digest(files, folder, name, error))
            return false;
    return names != NULL;
}

PwFileArray *pw_pool_list(const PwPool *pool, GError **error)
{
    g_autofree char *folder = g_build_filename(pool->config->root, PW_POOL_FOLDER, NULL);
    g_autoptr(PwFileArray) files = pw_file_array_new();
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    PW_FOREACH(char, name, names)
        if (strlen(name) == 2 && !list_prefix(files, folder, name, error))
            return NULL;
    return names ? g_steal_pointer(&files) : NULL;
}
