#include "publish/inventory.h"

#include "base/digest.h"
#include "base/fs.h"
#include "model/layout.h"

#define REPAIR_ADVICE "run `pinwheel verify --repair`, then publish again"
#define LINK_ID_LENGTH 12

typedef struct {
    const char *root;
    PwManifest *manifest;
} Inventory;

static bool fail_missing(const char *path, GError **error)
{
    return pw_fail(error, PW_ERROR_FAILED, "%s is missing: " REPAIR_ADVICE, path);
}

static bool add_hashed(const Inventory *inventory, const char *path, GError **error)
{
    g_autofree char *local = g_build_filename(inventory->root, path, NULL);
    gint64 size = pw_fs_size(local);
    if (size < 0)
        return fail_missing(local, error);
    g_autofree char *sha256 = pw_digest_file("sha256", local, error);
    if (sha256)
        pw_manifest_put_file(inventory->manifest, path, size, sha256);
    return sha256 != NULL;
}

static bool add_installer_page(const Inventory *inventory, const char *directory, GError **error)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++) {
        g_autofree char *path = g_build_filename(directory, pw_layout_page_files[i], NULL);
        if (!add_hashed(inventory, path, error))
            return false;
    }
    return true;
}

static bool add_pool_file(const Inventory *inventory, PwEntry *entry, GError **error)
{
    g_autofree char *path = pw_file_pool_path(entry->file);
    g_autofree char *metadata = g_strconcat(path, ".metadata", NULL);
    g_autofree char *local = g_build_filename(inventory->root, metadata, NULL);
    pw_manifest_put_file(inventory->manifest, path, entry->file->size, entry->file->sha256);
    if (!pw_filename_is_wheel(entry->name))
        return true;
    gint64 size = pw_fs_size(local);
    if (size < 0 || !entry->file->metadata_sha256)
        return add_hashed(inventory, metadata, error);
    pw_manifest_put_file(inventory->manifest, metadata, size, entry->file->metadata_sha256);
    return true;
}

static bool add_project(const Inventory *inventory, const PwIndex *index, const char *project,
                        unsigned rank, GError **error)
{
    g_autofree char *directory = g_build_filename(index->name, project, NULL);
    PwManifestPage *page = pw_manifest_put_page(inventory->manifest, directory, rank);
    const PwEntryArray *entries = pw_index_project(index, project);
    PW_FOREACH(PwEntry, entry, entries) {
        g_hash_table_add(page->links, g_strndup(entry->file->sha256, LINK_ID_LENGTH));
        if (!add_pool_file(inventory, entry, error))
            return false;
    }
    return add_installer_page(inventory, directory, error);
}

static bool add_index(const Inventory *inventory, const PwIndex *index, GError **error)
{
    g_autoptr(GPtrArray) ranks = pw_index_ranks(index);
    for (unsigned rank = 0; rank < ranks->len; rank++) {
        const GPtrArray *projects = ranks->pdata[rank];
        PW_FOREACH(char, project, projects)
            if (!add_project(inventory, index, project, rank, error))
                return false;
    }
    g_autofree char *page =
        g_build_filename(inventory->root, index->name, pw_layout_page_files[PW_PAGE_JSON], NULL);
    bool never_rendered = ranks->len == 0 && pw_fs_size(page) < 0;
    return never_rendered || add_installer_page(inventory, index->name, error);
}

/* A symbolic link is not ours, and could lead to something that is not for the public. */
static bool add_people_pages(const Inventory *inventory, const char *path, GError **error)
{
    g_autofree char *local = g_build_filename(inventory->root, path, NULL);
    if (!pw_manifest_path_is_safe(path) || g_file_test(local, G_FILE_TEST_IS_SYMLINK))
        return true;
    if (pw_fs_size(local) >= 0)
        return add_hashed(inventory, path, error);
    g_autoptr(GPtrArray) names = pw_fs_list(local, error);
    PW_FOREACH(char, name, names) {
        g_autofree char *below = g_build_filename(path, name, NULL);
        if (!add_people_pages(inventory, below, error))
            return false;
    }
    return names != NULL;
}

PwManifest *pw_inventory_take(const char *root, const GPtrArray *indexes, GError **error)
{
    if (!g_file_test(root, G_FILE_TEST_IS_DIR)) {
        pw_fail(error, PW_ERROR_FAILED, "there is no tree at %s: run `pinwheel sync` first", root);
        return NULL;
    }
    g_autoptr(PwManifest) manifest = pw_manifest_new();
    Inventory inventory = {root, manifest};
    for (unsigned i = 0; i < indexes->len; i++)
        if (!add_index(&inventory, indexes->pdata[i], error))
            return NULL;
    if (!add_people_pages(&inventory, "index.html", error) ||
        !add_people_pages(&inventory, PW_BROWSE_FOLDER, error))
        return NULL;
    return g_steal_pointer(&manifest);
}

bool pw_inventory_check(const char *root, const char *path, const PwManifestFile *entry,
                        GError **error)
{
    g_autofree char *local = g_build_filename(root, path, NULL);
    if (pw_fs_size(local) < 0)
        return fail_missing(local, error);
    g_autofree char *sha256 = pw_digest_file("sha256", local, error);
    return sha256 &&
           (g_str_equal(sha256, entry->sha256) ||
            pw_fail(error, PW_ERROR_FAILED, "%s no longer has its sha256: " REPAIR_ADVICE, local));
}
