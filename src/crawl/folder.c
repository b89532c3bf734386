#include "crawl/folder.h"

#include "base/fs.h"
#include "crawl/crawl.h"
#include "crawl/upstream_page.h"
#include "pep/name.h"

#include <sys/stat.h>

struct PwFolder {
    char *path;
    GHashTable *filenames;  /* project to a GPtrArray of the names of its loose files */
    GHashTable *subfolders; /* project to the name that its folder has */
};

static void note_entry(PwFolder *folder, const char *name)
{
    g_autoptr(PwFilename) filename = pw_filename_parse(name, NULL);
    if (!filename) {
        char *project = pw_name_normalize(name);
        if (g_str_equal(project, name) || !g_hash_table_contains(folder->subfolders, project))
            g_hash_table_insert(folder->subfolders, project, g_strdup(name));
        else
            g_free(project);
        return;
    }
    GPtrArray *names = g_hash_table_lookup(folder->filenames, filename->project);
    if (!names) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(folder->filenames, g_strdup(filename->project), names);
    }
    g_ptr_array_add(names, g_strdup(name));
}

static GPtrArray *list_top(const char *path, GError **error)
{
    if (!path || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        pw_fail(error, PW_ERROR_UNREACHABLE,
                "there is no such folder: check the path, and that its drive is mounted");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    GPtrArray *names = pw_fs_list(path, &cause);
    if (!names)
        pw_fail(error, PW_ERROR_UNREACHABLE, "%s", cause->message);
    return names;
}

PwFolder *pw_folder_open(const char *url, GError **error)
{
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    g_autoptr(GPtrArray) names = list_top(path, error);
    if (!names)
        return NULL;
    PwFolder *folder = g_new(PwFolder, 1);
    folder->path = g_steal_pointer(&path);
    folder->filenames =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    folder->subfolders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    PW_FOREACH(char, name, names)
        note_entry(folder, name);
    return folder;
}

void pw_folder_free(PwFolder *folder)
{
    g_hash_table_unref(folder->subfolders);
    g_hash_table_unref(folder->filenames);
    g_free(folder->path);
    g_free(folder);
}

/* False if `path` is no regular file. */
static bool set_validator(PwLink *link, const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    if (link->size < 0)
        link->size = info.st_size;
    g_free(link->validator);
    link->validator = g_strdup_printf("mtime=%lld.%09ld,size=%lld", (long long)info.st_mtim.tv_sec,
                                      info.st_mtim.tv_nsec, (long long)info.st_size);
    return true;
}

static void set_missing_validators(const PwProject *project)
{
    PW_FOREACH(PwLink, link, project->links) {
        if (g_strcmp0(link->validator, "") != 0)
            continue;
        g_autofree char *path = g_filename_from_uri(link->url, NULL, NULL);
        if (path)
            set_validator(link, path);
    }
}

static bool read_page(PwProject *project, const char *path, const char *type, GError **error)
{
    g_autoptr(GBytes) page = pw_fs_read(path, PW_PAGE_MAX_SIZE, error);
    g_autofree char *url = page ? g_filename_to_uri(path, NULL, error) : NULL;
    if (!url)
        return false;
    if (!pw_upstream_page_read(project, g_bytes_get_data(page, NULL), g_bytes_get_size(page), type,
                               url, error))
        return pw_fail_prefix(error, "%s", path);
    set_missing_validators(project);
    return true;
}

static void add_files(PwProject *project, const char *directory, const GPtrArray *names)
{
    PW_FOREACH(char, name, names) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autoptr(PwLink) link = pw_link_new(name, NULL);
        if (!link || !g_str_equal(link->name->project, project->name) || !set_validator(link, path))
            continue;
        link->url = g_filename_to_uri(path, NULL, NULL);
        pw_link_array_append(project->links, g_steal_pointer(&link));
    }
}

static void sort_and_drop_repeats(PwLinkArray *links)
{
    pw_link_array_sort(links);
    for (unsigned i = links->len; i > 1; i--)
        if (pw_filename_compare(links->pdata[i - 2]->name, links->pdata[i - 1]->name) == 0)
            g_ptr_array_remove_index(&links->untyped, i - 1);
}

bool pw_folder_read(const PwFolder *folder, PwProject *project, GError **error)
{
    static const char *const pages[][2] = {{"index.json", "application/json"},
                                           {"index.html", "text/html"}};
    const char *subfolder = g_hash_table_lookup(folder->subfolders, project->name);
    if (subfolder) {
        g_autofree char *directory = g_build_filename(folder->path, subfolder, NULL);
        for (unsigned i = 0; i < G_N_ELEMENTS(pages); i++) {
            g_autofree char *path = g_build_filename(directory, pages[i][0], NULL);
            if (pw_fs_size(path) >= 0)
                return read_page(project, path, pages[i][1], error);
        }
        g_autoptr(GPtrArray) names = pw_fs_list(directory, error);
        if (!names)
            return false;
        add_files(project, directory, names);
    }
    add_files(project, folder->path, g_hash_table_lookup(folder->filenames, project->name));
    sort_and_drop_repeats(project->links);
    return project->links->len > 0 || pw_fail(error, PW_ERROR_NOT_FOUND, "no such project");
}
