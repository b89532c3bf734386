/* Looks at the files that are in the pool. */
#include "base/digest.h"
#include "base/fs.h"
#include "model/layout.h"
#include "pool/contents.h"
#include "pool/internal.h"

#include <limits.h>
#include <stdlib.h>

#include <sys/stat.h>

char *pw_pool_path_in_place(const PwPool *pool, const char *url)
{
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    char real[PATH_MAX], root[PATH_MAX];
    if (!path || !realpath(path, real) || !realpath(pool->config->root, root))
        return NULL;
    return pw_fs_path_is_within(real, root) && pw_fs_size(real) >= 0 ? g_strdup(real) : NULL;
}

char *pw_pool_path(const PwPool *pool, PwFile *file, const char *suffix)
{
    g_autofree char *path = pw_file_pool_path(file);
    return g_strconcat(pool->config->root, "/", path, suffix, NULL);
}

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

bool pw_pool_read_path(PwLink *link, const char *path, bool is_metadata, GError **error)
{
    g_auto(PwContents) contents = {0};
    g_autoptr(GBytes) text = is_metadata ? pw_fs_read(path, PW_METADATA_MAX_SIZE, error) : NULL;
    return (is_metadata ? text && pw_contents_parse(&contents, text, error)
                        : pw_contents_read(&contents, link->name, path, NULL, error)) &&
           pw_contents_apply(&contents, link, error);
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
    link->may_lack_label |= pw_version_local(link->name->version) && pw_fs_size(path) >= 0;
    if (has_intact_metadata(link, metadata_path) &&
        pw_pool_read_path(link, metadata_path, true, NULL))
        return true;
    if (pw_fs_size(path) < 0)
        return pw_fail(error, PW_ERROR_NOT_FOUND, "%s is missing", path);
    return pw_pool_read_path(link, path, false, error) || pw_fail_prefix(error, "%s", path);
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
