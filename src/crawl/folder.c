#include "crawl/folder.h"

#include "base/fs.h"
#include "base/stop.h"
#include "crawl/listing.h"
#include "crawl/upstream_page.h"
#include "pep/name.h"

#include <sys/stat.h>

struct PwFolder {
    char *path;
    GHashTable *filenames;  /* project to a GPtrArray of the names of its loose files */
    GHashTable *subfolders; /* project to the name that its folder has */
    GPtrArray *pages;       /* PwProject: the links of each page at the top */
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

bool pw_folder_describe_file(PwLink *link, const char *path)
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
        if (pw_link_has_digest(link))
            continue;
        g_autofree char *path = g_filename_from_uri(link->url, NULL, NULL);
        if (path)
            pw_folder_describe_file(link, path);
    }
}

/* Its links are relative to `place`. */
static bool read_page_as(PwProject *project, const char *path, const char *place, const char *type,
                         GError **error)
{
    g_autoptr(GBytes) page = pw_fs_read(path, PW_PAGE_MAX_SIZE, error);
    g_autofree char *url = page ? g_filename_to_uri(place, NULL, error) : NULL;
    if (!url)
        return false;
    if (!pw_upstream_page_read(project, g_bytes_get_data(page, NULL), g_bytes_get_size(page), type,
                               url, error))
        return pw_fail_prefix(error, "%s", path);
    set_missing_validators(project);
    return true;
}

static bool read_page(PwProject *project, const char *path, const char *type, GError **error)
{
    return read_page_as(project, path, path, type, error);
}

/* A page that names no file, such as an index's list of projects, is none of links. */
static bool may_list_files(const char *path)
{
    g_autoptr(GBytes) page = pw_fs_read(path, PW_PAGE_MAX_SIZE, NULL);
    const char *text = page ? g_bytes_get_data(page, NULL) : NULL;
    return !text || strstr(text, ".whl") || strstr(text, ".tar.gz") || strstr(text, ".zip");
}

static PwProject *add_page(PwFolder *folder, const PwUpstream *upstream, const char *path)
{
    PwProject *page = pw_project_new(&(PwProjectKey){upstream, NULL}, path);
    g_ptr_array_add(folder->pages, page);
    read_page(page, path, "text/html", &page->error);
    return page;
}

static bool list_folder(PwFolder *folder, const PwUpstream *upstream, GError **error)
{
    if (!folder->path || !g_file_test(folder->path, G_FILE_TEST_IS_DIR))
        return pw_fail(error, PW_ERROR_UNREACHABLE,
                       "there is no such folder: check the path, and that its drive is mounted");
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) names = pw_fs_list(folder->path, &cause);
    if (!names)
        return pw_fail(error, PW_ERROR_UNREACHABLE, "%s", cause->message);
    PW_FOREACH(char, name, names) {
        note_entry(folder, name);
        g_autofree char *path =
            pw_upstream_is_one_page(name) ? g_build_filename(folder->path, name, NULL) : NULL;
        if (!path || pw_fs_size(path) < 0 || !may_list_files(path))
            continue;
        PwProject *page = add_page(folder, upstream, path);
        if (page->error)
            pw_problems_add(page->warnings, PW_PROBLEM_BAD_LINK, NULL, NULL,
                            "%s\nits links are left out", page->error->message);
    }
    return true;
}

PwFolder *pw_folder_open(const PwUpstream *upstream, const char *url, GError **error)
{
    g_autoptr(PwFolder) folder = g_new(PwFolder, 1);
    folder->path = g_filename_from_uri(url, NULL, NULL);
    folder->filenames =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    folder->subfolders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    folder->pages = g_ptr_array_new_with_free_func((GDestroyNotify)pw_project_free);
    if (!folder->path || !pw_upstream_is_one_page(url) ||
        g_file_test(folder->path, G_FILE_TEST_IS_DIR))
        return list_folder(folder, upstream, error) ? g_steal_pointer(&folder) : NULL;
    const PwProject *page = add_page(folder, upstream, folder->path);
    if (page->error)
        pw_fail(error, PW_ERROR_UNREACHABLE, "%s", page->error->message);
    return page->error ? NULL : g_steal_pointer(&folder);
}

void pw_folder_free(PwFolder *folder)
{
    g_ptr_array_unref(folder->pages);
    g_hash_table_unref(folder->subfolders);
    g_hash_table_unref(folder->filenames);
    g_free(folder->path);
    g_free(folder);
}

static void add_files(PwProject *project, const char *directory, const GPtrArray *names)
{
    PW_FOREACH(char, name, names) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autoptr(PwLink) link = pw_link_new(name, NULL);
        if (!link || !g_str_equal(link->name->project, project->name) ||
            !pw_folder_describe_file(link, path))
            continue;
        link->source = project->source;
        link->is_loose = true;
        link->url = g_filename_to_uri(path, NULL, NULL);
        pw_link_array_append(project->links, g_steal_pointer(&link));
    }
}

static void sort_and_drop_repeats(PwProject *project)
{
    g_autoptr(PwLinkArray) all = project->links;
    project->links = pw_link_array_new();
    pw_link_array_sort(all);
    PW_FOREACH(PwLink, link, all)
        pw_project_add_link(project, link);
}

/* pip reads only index.html, so an index.json beside it need not be PEP 691's. */
static bool read_project_page(PwProject *project, const char *json, const char *html,
                              const char *place, GError **error)
{
    if (pw_fs_size(html) < 0)
        return read_page_as(project, json, place, "application/json", error);
    return read_page_as(project, json, place, "application/json", NULL) ||
           read_page_as(project, html, place, "text/html", error);
}

bool pw_folder_read(const PwFolder *folder, PwProject *project, GError **error)
{
    const char *subfolder = g_hash_table_lookup(folder->subfolders, project->name);
    g_autofree char *directory = subfolder ? g_build_filename(folder->path, subfolder, NULL) : NULL;
    if (directory && pw_fs_size(directory) < 0) {
        g_autofree char *json = g_build_filename(directory, "index.json", NULL);
        g_autofree char *html = g_build_filename(directory, "index.html", NULL);
        if (pw_fs_size(json) >= 0 || pw_fs_size(html) >= 0)
            return read_project_page(project, json, html, html, error);
        g_autoptr(GPtrArray) names = pw_fs_list(directory, error);
        if (!names)
            return false;
        add_files(project, directory, names);
    }
    add_files(project, folder->path, g_hash_table_lookup(folder->filenames, project->name));
    PW_FOREACH(const PwProject, page, folder->pages)
        pw_project_take_from(project, page);
    sort_and_drop_repeats(project);
    return project->links->len > 0 || pw_fail(error, PW_ERROR_NOT_FOUND, "%s", "");
}

/* "" if there is none to read. */
static char *find_page(const PwPageFinder *finder, const char *directory, const char *name)
{
    g_autofree char *place = g_build_filename(directory, name, NULL);
    return finder ? finder->find(place, finder->data) ?: g_strdup("") : g_steal_pointer(&place);
}

/* False if the folder has no page. */
static bool read_folders_page(PwProject *project, const char *directory, const PwPageFinder *finder)
{
    g_autofree char *json = find_page(finder, directory, "index.json");
    g_autofree char *html = find_page(finder, directory, "index.html");
    g_autofree char *place = g_build_filename(directory, "index.html", NULL);
    if (pw_fs_size(json) < 0 && pw_fs_size(html) < 0)
        return false;
    read_project_page(project, json, html, place, &project->error);
    return true;
}

/* `taken` are the projects, if any, whose pages say which of their files count. */
static void add_all_files(PwProject *project, const char *directory, GHashTable *taken)
{
    g_autoptr(GPtrArray) names = pw_fs_list(directory, &project->error);
    PW_FOREACH(const char, name, names) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autoptr(PwLink) link = pw_link_new(name, NULL);
        if (link && taken && g_hash_table_contains(taken, link->name->project))
            continue;
        if (link && (!project->name || g_str_equal(link->name->project, project->name)) &&
            pw_folder_describe_file(link, path)) {
            link->source = project->source;
            link->url = g_filename_to_uri(path, NULL, NULL);
            pw_link_array_append(project->links, g_steal_pointer(&link));
        } else if (pw_listing_is_distribution(name)) {
            g_ptr_array_add(project->skipped, g_strdup(name));
        }
    }
}

void pw_folder_read_all(const char *url, const PwPageFinder *finder, PwProject *top,
                        GPtrArray *projects)
{
    g_autofree char *path = g_filename_from_uri(url, NULL, &top->error);
    if (path && pw_fs_size(path) >= 0)
        read_page(top, path, "text/html", &top->error);
    else if (path && !g_file_test(path, G_FILE_TEST_IS_DIR))
        pw_fail(&top->error, PW_ERROR_UNREACHABLE,
                "there is no folder %s: check the path, and that its drive is mounted", path);
    if (top->error || pw_fs_size(path) >= 0)
        return;

    g_autoptr(GHashTable) with_pages = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = pw_fs_list(path, &top->error);
    PW_FOREACH(const char, name, names) {
        g_autofree char *directory = g_build_filename(path, name, NULL);
        if (pw_stop_requested() || !pw_name_is_valid(name) ||
            !g_file_test(directory, G_FILE_TEST_IS_DIR))
            continue;
        g_autofree char *normal = pw_name_normalize(name);
        PwProject *project =
            pw_project_new_for_import(&(PwProjectKey){top->source, normal}, top->upstream);
        g_ptr_array_add(projects, project);
        if (read_folders_page(project, directory, finder))
            g_hash_table_add(with_pages, project->name);
        else
            add_all_files(project, directory, NULL);
    }
    if (names && !read_folders_page(top, path, finder))
        add_all_files(top, path, with_pages);
    /* The folders have said which projects there are, so a page for people will do at the top. */
    g_autofree char *html = find_page(finder, path, "index.html");
    if (pw_error_is(top->error, PW_ERROR_INVALID) && !may_list_files(html))
        g_clear_error(&top->error);
}
