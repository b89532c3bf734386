#include "site/readback.h"

#include "base/fs.h"
#include "base/gzip.h"
#include "base/text.h"
#include "site/mark.h"
#include "site/owner.h"
#include "site/page.h"
#include "site/simple.h"

/* Room for about a million files of one project. */
#define PAGE_LIMIT ((size_t)512 * 1024 * 1024)

static GBytes *read_text(const char *path, GError **error)
{
    if (pw_fs_size(path) < 0) {
        pw_fail(error, PW_ERROR_NOT_FOUND, "it is missing");
        return NULL;
    }
    g_autoptr(GBytes) bytes = pw_fs_read(path, PAGE_LIMIT, error);
    if (!bytes || !g_str_has_suffix(path, ".gz"))
        return g_steal_pointer(&bytes);
    GBytes *text = pw_gunzip(bytes, PAGE_LIMIT);
    if (!text)
        pw_fail(error, PW_ERROR_INVALID, "it is not gzip");
    return text;
}

static bool read_state(const char *root, PwIndex *index)
{
    g_autofree char *path = pw_page_state_path(root, index->name);
    g_autoptr(GBytes) text = read_text(path, NULL);
    return text && pw_simple_read_state(text, index);
}

unsigned pw_readback_snapshot(const char *root, const char *index)
{
    g_autoptr(PwIndex) state = pw_index_new(index);
    return read_state(root, state) ? state->snapshot : 0;
}

bool pw_readback_has_index(const char *root, const char *index)
{
    g_autoptr(PwPage) page = pw_page_new(root, index, NULL);
    return pw_page_exists(page);
}

bool pw_readback_has_state(const char *root, const char *index)
{
    g_autofree char *path = pw_page_state_path(root, index);
    return pw_fs_size(path) >= 0;
}

static bool is_real_directory(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

/* Adds the directories in `top`/`parent` to `queue`, as paths below `top`. */
static bool queue_children(const char *top, const char *parent, GPtrArray *queue, GError **error)
{
    g_autofree char *directory = g_build_filename(top, parent, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(directory, error);
    PW_FOREACH(const char, name, names) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        bool reserved = !*parent && g_strv_contains(pw_layout_own_folders, name);
        if (!reserved && is_real_directory(path) && !pw_mark_is_root(path))
            g_ptr_array_add(queue, g_build_filename(parent, name, NULL));
    }
    return names != NULL;
}

/* A directory further down that we may not read, such as lost+found, is not ours. */
static GPtrArray *list_directories(const char *top, GError **error)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
    if (!queue_children(top, "", queue, error))
        return NULL;
    PW_FOREACH(const char, directory, queue)
        queue_children(top, directory, queue, NULL);
    return g_steal_pointer(&queue);
}

/* The index that has a page in `directory`, or NULL. */
static char *index_at(const char *root, const char *directory)
{
    g_autofree char *parent = g_path_get_dirname(directory);
    g_autofree char *name = g_path_get_basename(directory);
    if (strchr(directory, '/') && pw_page_project_exists(root, parent, name))
        return g_steal_pointer(&parent);
    return pw_readback_has_index(root, directory) ? g_strdup(directory) : NULL;
}

GPtrArray *pw_readback_find_indexes(const char *root, GError **error)
{
    g_autoptr(GPtrArray) directories = list_directories(root, error);
    if (!directories)
        return NULL;
    GPtrArray *indexes = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < directories->len; i++) {
        g_autofree char *index = index_at(root, directories->pdata[i]);
        if (index && !g_ptr_array_find_with_equal_func(indexes, index, g_str_equal, NULL))
            g_ptr_array_add(indexes, g_steal_pointer(&index));
    }
    pw_text_sort(indexes);
    return indexes;
}

static PwEntryArray *read_files(const char *path, const char *project, GError **error)
{
    g_autoptr(GBytes) text = read_text(path, error);
    return text ? pw_simple_read_project(text, project, error) : NULL;
}

static void read_project(const char *root, PwIndex *index, const char *project, GPtrArray *damage)
{
    g_autoptr(PwPage) page = pw_page_new(root, index->name, project);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwEntryArray) entries = read_files(page->paths[PW_PAGE_JSON], project, &error);
    if (!entries)
        entries = read_files(page->paths[PW_PAGE_JSON_GZ], project, NULL);
    if (!entries)
        g_ptr_array_add(damage, g_strdup_printf("cannot read %s/%s/index.json or its .gz: %s",
                                                index->name, project, error->message));
    PW_FOREACH(PwEntry, entry, entries)
        pw_index_put(index, entry);
}

/* The index's page names projects whose own pages are gone, or damaged past their marks. */
static void add_listed(const char *path, GHashTable *projects)
{
    g_autoptr(GBytes) text = read_text(path, NULL);
    g_autoptr(GPtrArray) listed = text ? pw_simple_read_index(text) : NULL;
    PW_FOREACH(const char, project, listed)
        g_hash_table_add(projects, g_strdup(project));
}

static GHashTable *find_projects(const char *root, const char *index, GError **error)
{
    g_autofree char *directory = g_build_filename(root, index, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(directory, error);
    if (!names)
        return NULL;
    GHashTable *projects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(PwPage) page = pw_page_new(root, index, NULL);
    add_listed(page->paths[PW_PAGE_JSON], projects);
    add_listed(page->paths[PW_PAGE_JSON_GZ], projects);
    PW_FOREACH(char, name, names)
        if (!g_hash_table_contains(projects, name) && pw_page_project_exists(root, index, name))
            g_hash_table_add(projects, g_strdup(name));
    return projects;
}

PwIndex *pw_readback_index(const char *root, const char *index, GPtrArray *damage, GError **error)
{
    g_autoptr(GHashTable) found = find_projects(root, index, error);
    if (!found)
        return NULL;
    PwIndex *read = pw_index_new(index);
    read_state(root, read);
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(found);
    PW_FOREACH(char, project, projects)
        read_project(root, read, project, damage);
    return read;
}
