#include "publish/manifest.h"

#include "base/array.h"
#include "base/json.h"
#include "base/text.h"
#include "publish/media.h"

/* Format 1 has every file in "files". Format 2 has those of the pool in the string "pool", as lines
 * of "SIZE SHA256 PATH". No JSON parser sees that string, and most runs read few of its lines. */
#define FORMAT 2
#define POOL_KEY "\"pool\":"
#define LINE_END "\\n"
#define UNSURE "-"

static void free_file(void *data)
{
    g_free(((PwManifestFile *)data)->sha256);
    g_free(data);
}

static void free_page(void *data)
{
    g_hash_table_unref(((PwManifestPage *)data)->links);
    g_free(data);
}

PwManifest *pw_manifest_new(void)
{
    PwManifest *manifest = g_new0(PwManifest, 1);
    manifest->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
    manifest->pages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_page);
    manifest->unread = g_string_new(NULL);
    return manifest;
}

void pw_manifest_free(PwManifest *manifest)
{
    g_hash_table_unref(manifest->files);
    g_hash_table_unref(manifest->pages);
    g_clear_pointer(&manifest->revision, pw_revision_free);
    g_string_free(manifest->unread, true);
    g_free(manifest);
}

PwManifestFile *pw_manifest_put_file(PwManifest *manifest, const char *path, gint64 size,
                                     const char *sha256)
{
    PwManifestFile *file = g_new(PwManifestFile, 1);
    *file = (PwManifestFile){.size = size, .sha256 = g_strdup(sha256)};
    g_hash_table_insert(manifest->files, g_strdup(path), file);
    return file;
}

PwManifestPage *pw_manifest_put_page(PwManifest *manifest, const char *directory, unsigned rank)
{
    PwManifestPage *page = g_new(PwManifestPage, 1);
    *page = (PwManifestPage){rank, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_hash_table_insert(manifest->pages, g_strdup(directory), page);
    return page;
}

PwManifestFile *pw_manifest_file(const PwManifest *manifest, const char *path)
{
    return g_hash_table_lookup(manifest->files, path);
}

const PwManifestPage *pw_manifest_page_of(const PwManifest *manifest, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    return g_hash_table_lookup(manifest->pages, directory);
}

static gboolean has_link(void *directory G_GNUC_UNUSED, void *page, void *id)
{
    return g_hash_table_contains(((const PwManifestPage *)page)->links, id);
}

bool pw_manifest_links_to_any(const PwManifest *manifest, const GPtrArray *paths)
{
    PW_FOREACH(const char, path, paths) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *sha256 = g_path_get_basename(folder);
        g_autofree char *id = g_strndup(sha256, PW_LINK_ID_LENGTH);
        if (g_hash_table_find(manifest->pages, has_link, id))
            return true;
    }
    return false;
}

static json_t *format_file(const PwManifestFile *file)
{
    return json_pack("{sIss?}", "size", (json_int_t)file->size, "sha256", file->sha256);
}

static json_t *format_page(const PwManifestPage *page)
{
    g_autoptr(GPtrArray) ids = pw_text_sorted_keys(page->links);
    json_t *links = json_array();
    PW_FOREACH(const char, id, ids)
        json_array_append_new(links, json_string(id));
    return json_pack("{sIso}", "rank", (json_int_t)page->rank, "links", links);
}

static json_t *format_pages(const PwManifest *manifest)
{
    g_autoptr(GPtrArray) directories = pw_text_sorted_keys(manifest->pages);
    json_t *object = json_object();
    PW_FOREACH(const char, directory, directories)
        json_object_set_new(object, directory,
                            format_page(g_hash_table_lookup(manifest->pages, directory)));
    return object;
}

GBytes *pw_manifest_format(const PwManifest *manifest)
{
    g_autoptr(GPtrArray) paths = pw_text_sorted_keys(manifest->files);
    json_t *files = json_object();
    g_autoptr(GString) lines = g_string_new(NULL);
    PW_FOREACH(const char, path, paths) {
        const PwManifestFile *file = pw_manifest_file(manifest, path);
        if (pw_media_part(path) == PW_PART_POOL && !strpbrk(path, "\"\\"))
            g_string_append_printf(lines, "%" G_GINT64_FORMAT " %s %s" LINE_END, file->size,
                                   file->sha256 ?: UNSURE, path);
        else
            json_object_set_new(files, path, format_file(file));
    }
    g_autoptr(json_t) document = json_pack(
        "{sisosbsoso}", "format", FORMAT, "revision", pw_revision_to_json(manifest->revision),
        "complete", manifest->is_complete, "files", files, "pages", format_pages(manifest));
    g_autofree char *object = json_dumps(document, JSON_COMPACT);
    object[strlen(object) - 1] = ',';
    char *text = g_strconcat(object, POOL_KEY "\"", manifest->unread->str, lines->str, "\"}", NULL);
    return g_bytes_new_take(text, strlen(text));
}

bool pw_manifest_path_is_safe(const char *path)
{
    for (const char *at = path; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    return *path && !strchr("./", *path) && !strstr(path, "/.") && !g_str_has_suffix(path, "/") &&
           g_utf8_validate(path, -1, NULL);
}

static bool parse_files(PwManifest *manifest, json_t *files)
{
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const json_t *file = json_object_iter_value(at);
        if (!pw_manifest_path_is_safe(json_object_iter_key(at)))
            return false;
        pw_manifest_put_file(manifest, json_object_iter_key(at),
                             json_integer_value(json_object_get(file, "size")),
                             pw_json_get_text(file, "sha256"));
    }
    return json_is_object(files);
}

static void parse_pages(PwManifest *manifest, json_t *pages)
{
    for (void *at = json_object_iter(pages); at; at = json_object_iter_next(pages, at)) {
        const json_t *entry = json_object_iter_value(at);
        const json_t *links = json_object_get(entry, "links");
        PwManifestPage *page =
            pw_manifest_put_page(manifest, json_object_iter_key(at),
                                 (unsigned)json_integer_value(json_object_get(entry, "rank")));
        for (size_t i = 0; i < json_array_size(links); i++)
            if (json_is_string(json_array_get(links, i)))
                g_hash_table_add(page->links,
                                 g_strdup(json_string_value(json_array_get(links, i))));
    }
}

/* Moves the content of the string "pool" out of `text`. */
static void cut_out_pool(char *text, GString *lines)
{
    char *key = strstr(text, POOL_KEY);
    char *start = key ? strchr(key + strlen(POOL_KEY), '"') : NULL;
    char *end = start ? strchr(++start, '"') : NULL;
    if (!end)
        return;
    g_string_append_len(lines, start, end - start);
    memmove(start, end, strlen(end) + 1);
}

PwManifest *pw_manifest_parse(GBytes *bytes)
{
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
    g_autoptr(PwManifest) manifest = pw_manifest_new();
    cut_out_pool(text, manifest->unread);
    g_autoptr(json_t) document = json_loads(text, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format < 1 || format > FORMAT || !parse_files(manifest, json_object_get(document, "files")))
        return NULL;
    parse_pages(manifest, json_object_get(document, "pages"));
    manifest->revision = pw_revision_from_json(json_object_get(document, "revision"));
    manifest->is_complete = json_is_true(json_object_get(document, "complete"));
    return g_steal_pointer(&manifest);
}

/* False if the line is to stay unread. A damaged one is dropped: its file is then not ours. */
static bool read_line(PwManifest *manifest, char *line, GHashTable *only)
{
    char *sha256 = strchr(line, ' ');
    char *path = sha256 ? strchr(++sha256, ' ') : NULL;
    if (path && only && !g_hash_table_contains(only, path + 1))
        return false;
    if (!path || !pw_manifest_path_is_safe(path + 1) || pw_media_part(path + 1) != PW_PART_POOL)
        return true;
    *path++ = '\0';
    pw_manifest_put_file(manifest, path, g_ascii_strtoll(line, NULL, 10),
                         g_str_equal(sha256, UNSURE) ? NULL : sha256);
    return true;
}

void pw_manifest_read_pool(PwManifest *manifest, GHashTable *only)
{
    g_autoptr(GString) lines = manifest->unread;
    manifest->unread = g_string_sized_new(only ? lines->len : 0);
    for (char *line = lines->str, *end; (end = strstr(line, LINE_END));
         line = end + strlen(LINE_END)) {
        *end = '\0';
        if (!read_line(manifest, line, only))
            g_string_append(g_string_append(manifest->unread, line), LINE_END);
    }
}
