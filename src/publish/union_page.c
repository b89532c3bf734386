#include "publish/union_page.h"

#include "base/fs.h"
#include "base/gzip.h"
#include "base/json.h"

#define LARGEST_PAGE (1024 * 1024 * 1024)
#define ANCHOR_START "<a href="
#define ANCHOR_END "</a><br>"

/* Our HTML has one link on each line. Gives its ">FILENAME</a><br>", or NULL for another line. */
static const char *anchor_tail(const char *line)
{
    if (!g_str_has_prefix(line, ANCHOR_START) || !g_str_has_suffix(line, ANCHOR_END))
        return NULL;
    return strchr(line, '>');
}

static char *merge_html(const char *old_text, const char *new_text)
{
    g_auto(GStrv) old_lines = g_strsplit(old_text, "\n", -1);
    g_auto(GStrv) new_lines = g_strsplit(new_text, "\n", -1);
    g_autoptr(GHashTable) linked = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = new_lines; *line; line++)
        if (anchor_tail(*line))
            g_hash_table_add(linked, (char *)anchor_tail(*line));
    g_autoptr(GString) ending = g_string_new(NULL);
    for (char **line = old_lines; *line; line++)
        if (anchor_tail(*line) && !g_hash_table_contains(linked, anchor_tail(*line)))
            g_string_append_printf(ending, "%s\n", *line);
    GString *merged = g_string_new(new_text);
    g_string_replace(merged, "</body>", g_string_append(ending, "</body>")->str, 1);
    return g_string_free(merged, false);
}

/* An item is a version, or a file. */
static const char *item_key(const json_t *item)
{
    return json_is_string(item) ? json_string_value(item) : pw_json_get_text(item, "filename");
}

static void add_missing_items(json_t *items, const json_t *others)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (item_key(json_array_get(items, i)))
            g_hash_table_add(keys, (char *)item_key(json_array_get(items, i)));
    for (size_t i = 0; i < json_array_size(others); i++) {
        json_t *item = json_array_get(others, i);
        if (item_key(item) && !g_hash_table_contains(keys, item_key(item)))
            json_array_append(items, item);
    }
}

static char *merge_json(const char *old_text, const char *new_text)
{
    g_autoptr(json_t) old_page = json_loads(old_text, 0, NULL);
    g_autoptr(json_t) page = json_loads(new_text, 0, NULL);
    add_missing_items(json_object_get(page, "versions"), json_object_get(old_page, "versions"));
    add_missing_items(json_object_get(page, "files"), json_object_get(old_page, "files"));
    char *merged = json_dumps(page, JSON_COMPACT);
    return merged ? merged : g_strdup(new_text);
}

static char *merge_page(const char *root, PwDestinationFs *fs, const char *path, GError **error)
{
    g_autofree char *local = g_build_filename(root, path, NULL);
    g_autoptr(GBytes) new_page = pw_fs_read(local, LARGEST_PAGE, error);
    if (!new_page)
        return NULL;
    g_autoptr(GBytes) old_page =
        fs->size(fs, path) > 0 ? fs->read(fs, path, error) : g_bytes_new_static("", 1);
    if (!old_page)
        return NULL;
    return (g_str_has_suffix(path, ".json") ? merge_json : merge_html)(
        g_bytes_get_data(old_page, NULL), g_bytes_get_data(new_page, NULL));
}

bool pw_union_page_write(const char *root, PwDestinationFs *fs, const char *path,
                         const char *folder, GError **error)
{
    g_autofree char *plain =
        g_strndup(path, strlen(path) - (g_str_has_suffix(path, ".gz") ? 3 : 0));
    g_autofree char *plain_union = g_build_filename(folder, plain, NULL);
    g_autofree char *packed_union = g_strconcat(plain_union, ".gz", NULL);
    g_autofree char *directory = g_path_get_dirname(plain_union);
    if (pw_fs_size(packed_union) >= 0) /* they are written in pairs */
        return true;
    g_autofree char *text = merge_page(root, fs, plain, error);
    if (!text)
        return false;
    g_autoptr(GBytes) packed = pw_gzip(text, strlen(text));
    return pw_fs_make_dirs(directory, error) &&
           pw_fs_write(plain_union, text, strlen(text), error) &&
           pw_fs_write(packed_union, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                       error);
}
