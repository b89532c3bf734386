#include "publish/inventory.h"

#include "base/digest.h"
#include "base/fs.h"
#include "model/layout.h"

typedef struct {
    const char *root;
    const char *pages_root;
    const PwRecord *record;
    PwManifest *manifest;
    PwFileArray *linked; /* the files of the pool that the manifest is to get */
} Inventory;

static bool add_hashed(const Inventory *inventory, const char *path, GError **error)
{
    g_autofree char *local = g_build_filename(inventory->pages_root, path, NULL);
    g_autofree char *sha256 = pw_digest_file("sha256", local, error);
    if (sha256)
        pw_manifest_put_file(inventory->manifest, path, pw_fs_size(local), sha256)->source =
            inventory->pages_root;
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

static void add_pool_file(const Inventory *inventory, PwFile *file)
{
    g_autofree char *path = pw_file_pool_path(file);
    pw_manifest_put_file(inventory->manifest, path, file->size, file->sha256)->source =
        inventory->root;
    if (!pw_filename_is_wheel(file->name))
        return;
    g_autofree char *metadata = g_strconcat(path, ".metadata", NULL);
    /* Our copy may be lost or damaged, and must not make the destination's look wrong. */
    const PwManifestFile *sent = pw_manifest_file(inventory->record->manifest, metadata);
    bool is_sent = sent && sent->sha256;
    g_autofree char *local = is_sent ? NULL : g_build_filename(inventory->root, metadata, NULL);
    gint64 size = is_sent ? sent->size : pw_fs_size(local);
    pw_manifest_put_file(inventory->manifest, metadata, MAX(size, 0), file->metadata_sha256)
        ->source = inventory->root;
}

static void add_pool_files(const Inventory *inventory)
{
    if (inventory->record->is_trusted) {
        g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        PW_FOREACH(PwFile, file, inventory->linked) {
            char *path = pw_file_pool_path(file);
            g_hash_table_add(paths, g_strconcat(path, ".metadata", NULL));
            g_hash_table_add(paths, path);
        }
        pw_manifest_read_pool(inventory->record->manifest, paths);
    }
    PW_FOREACH(PwFile, file, inventory->linked)
        add_pool_file(inventory, file);
}

/* A page is sent after its files, so if it is there, they are. */
static bool is_surely_sent(const Inventory *inventory, const char *directory)
{
    g_autofree char *path = g_build_filename(directory, pw_layout_page_files[PW_PAGE_JSON], NULL);
    const PwManifestFile *sent = pw_manifest_file(inventory->record->manifest, path);
    return inventory->record->is_trusted && sent &&
           g_strcmp0(sent->sha256, pw_manifest_file(inventory->manifest, path)->sha256) == 0;
}

static bool add_project(const Inventory *inventory, const PwIndex *index, const char *project,
                        unsigned rank, GError **error)
{
    g_autofree char *directory = g_build_filename(index->name, project, NULL);
    PwManifestPage *page = pw_manifest_put_page(inventory->manifest, directory, rank);
    if (!add_installer_page(inventory, directory, error))
        return false;
    bool is_sent = is_surely_sent(inventory, directory);
    const PwEntryArray *entries = pw_index_project(index, project);
    PW_FOREACH(PwEntry, entry, entries) {
        g_hash_table_add(page->links, g_strndup(entry->file->sha256, PW_LINK_ID_LENGTH));
        if (!is_sent)
            pw_file_array_append(inventory->linked, entry->file);
    }
    return true;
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
    g_autofree char *page = g_build_filename(inventory->pages_root, index->name,
                                             pw_layout_page_files[PW_PAGE_JSON], NULL);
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

PwManifest *pw_inventory_take(const char *root, const GArray *indexes, PwRecord *record,
                              GError **error)
{
    g_autoptr(PwManifest) manifest = pw_manifest_new();
    g_autoptr(PwFileArray) linked = pw_file_array_borrowing();
    PW_FOREACH_VALUE(const PwRenderedIndex, rendered, indexes)
        if (!add_index(&(Inventory){root, rendered->pages_root, record, manifest, linked},
                       rendered->index, error))
            return NULL;
    Inventory inventory = {root, root, record, manifest, linked};
    add_pool_files(&inventory);
    if (!add_people_pages(&inventory, "index.html", error) ||
        !add_people_pages(&inventory, PW_BROWSE_FOLDER, error))
        return NULL;
    return g_steal_pointer(&manifest);
}
