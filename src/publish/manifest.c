#include "publish/manifest.h"

#include "base/array.h"
#include "base/json.h"
#include "base/text.h"

#define FORMAT 1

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
    return manifest;
}

void pw_manifest_free(PwManifest *manifest)
{
    g_hash_table_unref(manifest->files);
    g_hash_table_unref(manifest->pages);
    g_clear_pointer(&manifest->revision, pw_revision_free);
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

static json_t *format_file(const void *data)
{
    const PwManifestFile *file = data;
    return json_pack("{sIss?}", "size", (json_int_t)file->size, "sha256", file->sha256);
}

static json_t *format_page(const void *data)
{
    const PwManifestPage *page = data;
    g_autoptr(GPtrArray) ids = pw_text_sorted_keys(page->links);
    json_t *links = json_array();
    PW_FOREACH(const char, id, ids)
        json_array_append_new(links, json_string(id));
    return json_pack("{sIso}", "rank", (json_int_t)page->rank, "links", links);
}

static json_t *format_table(GHashTable *table, json_t *(*format)(const void *))
{
    g_autoptr(GPtrArray) keys = pw_text_sorted_keys(table);
    json_t *object = json_object();
    PW_FOREACH(const char, key, keys)
        json_object_set_new(object, key, format(g_hash_table_lookup(table, key)));
    return object;
}

GBytes *pw_manifest_format(const PwManifest *manifest)
{
    g_autoptr(json_t) document = json_pack(
        "{sisosbsoso}", "format", FORMAT, "revision", pw_revision_to_json(manifest->revision),
        "complete", manifest->is_complete, "files", format_table(manifest->files, format_file),
        "pages", format_table(manifest->pages, format_page));
    char *text = json_dumps(document, JSON_COMPACT);
    return g_bytes_new_with_free_func(text, strlen(text), free, text);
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

PwManifest *pw_manifest_parse(GBytes *text)
{
    g_autoptr(json_t) document =
        json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
    g_autoptr(PwManifest) manifest = pw_manifest_new();
    if (json_integer_value(json_object_get(document, "format")) != FORMAT ||
        !parse_files(manifest, json_object_get(document, "files")))
        return NULL;
    parse_pages(manifest, json_object_get(document, "pages"));
    manifest->revision = pw_revision_from_json(json_object_get(document, "revision"));
    manifest->is_complete = json_is_true(json_object_get(document, "complete"));
    return g_steal_pointer(&manifest);
}
