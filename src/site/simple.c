#include "site/simple.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "pep/name.h"
#include "site/markup.h"
#include "site/owner.h"

#define API_VERSION "1.1"
#define API_VERSION_WITH_STATUS "1.4"
/* About what one file takes on a page. */
#define ENTRY_SIZE 512

static const char *project_of(const PwEntryArray *entries)
{
    return entries->pdata[0]->name->project;
}

/* The newest file's, split into the status and perhaps its reason; or NULL. */
static char **status_of(const PwEntryArray *entries)
{
    const char *status = entries->pdata[entries->len - 1]->project_status;
    return status && *status ? g_strsplit(status, ": ", 2) : NULL;
}

static char *file_url(const char *index_to_root, PwEntry *entry)
{
    g_autofree char *path = pw_file_pool_path(entry->file);
    g_autofree char *url = pw_markup_url(path);
    return g_strconcat("../", index_to_root, url, NULL);
}

/* Only a wheel has a .metadata file in the pool, and to advertise a missing one is fatal. */
static const char *served_metadata_sha256(PwEntry *entry)
{
    return pw_filename_is_wheel(entry->name) ? entry->file->metadata_sha256 : NULL;
}

static void append_meta(GString *html, const char *name, const char *content)
{
    g_string_append_printf(html, "<meta name=\"pypi:%s\" content=\"", name);
    pw_markup_append(html, content);
    g_string_append(html, "\">\n");
}

static GString *open_html(const char *mark, const char *title, char **status)
{
    GString *html = g_string_new(NULL);
    g_string_printf(html,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"generator\" content=\"%s\">\n",
                    mark);
    append_meta(html, "repository-version", status ? API_VERSION_WITH_STATUS : API_VERSION);
    if (status)
        append_meta(html, "project-status", status[0]);
    if (status && status[1])
        append_meta(html, "project-status-reason", status[1]);
    g_string_append_printf(html, "<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n", title, title);
    return html;
}

static GBytes *close_html(GString *html)
{
    return g_string_free_to_bytes(g_string_append(html, "</body>\n</html>\n"));
}

/* An empty value is still written out: pip ignores a bare data-yanked. */
static void append_attribute(GString *html, const char *opening, const char *value)
{
    if (!value)
        return;
    g_string_append(html, opening);
    pw_markup_append(html, value);
    g_string_append_c(html, '"');
}

static void append_link(GString *html, const char *index_to_root, PwEntry *entry)
{
    g_autofree char *url = file_url(index_to_root, entry);
    g_string_append(g_string_append(html, "<a href=\""), url);
    append_attribute(html, "#sha256=", entry->file->sha256);
    append_attribute(html, " data-requires-python=\"", entry->file->requires_python);
    append_attribute(html, " data-core-metadata=\"sha256=", served_metadata_sha256(entry));
    append_attribute(html, " data-upload-time=\"", entry->file->upload_time);
    append_attribute(html, " data-yanked=\"", pw_entry_yanked(entry));
    g_string_append_c(html, '>');
    pw_markup_append(html, entry->name->text);
    g_string_append(html, "</a><br>\n");
}

GBytes *pw_simple_project_html(const char *index, const PwEntryArray *entries)
{
    g_autofree char *index_to_root = pw_markup_url_to_root(index);
    g_autofree char *mark = pw_owner_project_mark(project_of(entries));
    g_autofree char *title = g_strconcat("Links for ", project_of(entries), NULL);
    g_auto(GStrv) status = status_of(entries);
    GString *html = open_html(mark, title, status);
    PW_FOREACH(PwEntry, entry, entries)
        append_link(html, index_to_root, entry);
    return close_html(html);
}

GBytes *pw_simple_index_html(const GPtrArray *projects)
{
    GString *html = open_html(PW_GENERATOR_INDEX, "Simple index", NULL);
    PW_FOREACH(const char, project, projects)
        g_string_append_printf(html, "<a href=\"%s/\">%s</a><br>\n", project, project);
    return close_html(html);
}

static int append_chunk(const char *chunk, size_t size, void *text)
{
    g_string_append_len(text, chunk, (gssize)size);
    return 0;
}

/* Takes `document`. Keys stay in their order, so the mark comes first. */
static GBytes *close_json(json_t *document)
{
    GString *text = g_string_new(NULL);
    json_dump_callback(document, append_chunk, text, JSON_COMPACT);
    json_decref(document);
    return g_string_free_to_bytes(g_string_append_c(text, '\n'));
}

/* A project's JSON is put together as text: every run compares every page with the disk, and a
 * tree of values took nearly half of that time. This is for values that need no escaping. */
static void append_member(GString *json, const char *opening, const char *value,
                          const char *closing)
{
    if (value)
        g_string_append(g_string_append(g_string_append(json, opening), value), closing);
}

static void append_text_member(GString *json, const char *opening, const char *text)
{
    if (!text)
        return;
    g_string_append(json, opening);
    if (pw_text_is_plain(text) && !strpbrk(text, "\"\\")) {
        append_member(json, "\"", text, "\"");
        return;
    }
    g_autoptr(json_t) value = pw_json_text(text);
    json_dump_callback(value, append_chunk, json, JSON_ENCODE_ANY);
}

static void append_entry(GString *json, const char *index_to_root, PwEntry *entry)
{
    g_autofree char *url = file_url(index_to_root, entry);
    const char *yanked = pw_entry_yanked(entry);
    char size[32];
    g_snprintf(size, sizeof size, "%" G_GINT64_FORMAT, entry->file->size);
    append_text_member(json, "{\"filename\":", entry->name->text);
    append_member(json, ",\"url\":\"", url, "\"");
    append_member(json, ",\"hashes\":{\"sha256\":\"", entry->file->sha256, "\"}");
    append_member(json, ",\"size\":", size, "");
    append_text_member(json, ",\"requires-python\":", entry->file->requires_python);
    append_member(json, ",\"core-metadata\":{\"sha256\":\"", served_metadata_sha256(entry), "\"}");
    append_text_member(json, ",\"upload-time\":", entry->file->upload_time);
    if (yanked && !*yanked)
        g_string_append(json, ",\"yanked\":true");
    else
        append_text_member(json, ",\"yanked\":", yanked);
    if (entry->yanked_here)
        g_string_append(json, ",\"_yanked-here\":true");
    if (entry->origin != PW_ORIGIN_UPSTREAM)
        append_member(json, ",\"_origin\":\"", pw_origin_text(entry->origin), "\"");
    g_string_append_c(json, '}');
}

GBytes *pw_simple_project_json(const char *index, const PwEntryArray *entries)
{
    g_autofree char *index_to_root = pw_markup_url_to_root(index);
    g_autofree char *mark = pw_owner_project_mark(project_of(entries));
    g_auto(GStrv) status = status_of(entries);
    GString *json = g_string_sized_new(entries->len * ENTRY_SIZE);
    append_member(json, "{\"_generator\":\"", mark, "\"");
    append_member(json, ",\"meta\":{\"api-version\":\"",
                  status ? API_VERSION_WITH_STATUS : API_VERSION, "\"}");
    if (status) {
        append_text_member(json, ",\"project-status\":{\"status\":", status[0]);
        append_text_member(json, ",\"reason\":", status[1]);
        g_string_append_c(json, '}');
    }
    append_member(json, ",\"name\":\"", project_of(entries), "\",\"versions\":[");
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i)) {
        PwEntry *entry = entries->pdata[i];
        append_member(json, i ? ",\"" : "\"", pw_version_text(entry->name->version), "\"");
    }
    g_string_append(json, "],\"files\":[");
    for (unsigned i = 0; i < entries->len; i++)
        append_entry(g_string_append(json, i ? "," : ""), index_to_root, entries->pdata[i]);
    return g_string_free_to_bytes(g_string_append(json, "]}\n"));
}

GBytes *pw_simple_index_json(const GPtrArray *projects)
{
    json_t *items = json_array();
    PW_FOREACH(char, project, projects)
        json_array_append_new(items, json_pack("{ss}", "name", project));
    return close_json(json_pack("{ss s{ss} so}", "_generator", PW_GENERATOR_INDEX, "meta",
                                "api-version", API_VERSION, "projects", items));
}

GBytes *pw_simple_state_json(const PwIndex *index)
{
    return close_json(json_pack("{ss sI so}", "_generator", PW_GENERATOR_STATE, "snapshot",
                                (json_int_t)index->snapshot, "hold", pw_json_text(index->hold)));
}

static json_t *parse(GBytes *text)
{
    return json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
}

static char *read_hash(const json_t *item, const char *key)
{
    const char *sha256 = pw_json_get_text(json_object_get(item, key), "sha256");
    return sha256 && pw_sha256_is_valid(sha256) ? (char *)sha256 : NULL;
}

/* The first field that a published file cannot have, or NULL. */
static const char *bad_field(PwFile *file, const char *project)
{
    if (!g_str_equal(file->name->project, project))
        return "project";
    if (!file->sha256)
        return "sha256";
    if (file->size <= 0)
        return "size";
    return pw_clock_parse(file->upload_time) < 0 ? "upload-time" : NULL;
}

static PwEntry *read_entry(const json_t *item, const char *project, const char *status,
                           GError **error)
{
    const char *filename = pw_json_get_text(item, "filename");
    g_autoptr(PwFilename) name = pw_filename_parse(filename ? filename : "", error);
    if (!name)
        return NULL;
    PwFile file = {.name = name,
                   .sha256 = read_hash(item, "hashes"),
                   .size = json_integer_value(json_object_get(item, "size")),
                   .requires_python = (char *)pw_json_get_text(item, "requires-python"),
                   .upload_time = (char *)pw_json_get_text(item, "upload-time"),
                   .metadata_sha256 = read_hash(item, "core-metadata")};
    const char *bad = bad_field(&file, project);
    if (bad) {
        pw_fail(error, PW_ERROR_INVALID, "the %s of %s is not valid", bad, filename);
        return NULL;
    }

    const json_t *yanked = json_object_get(item, "yanked");
    const char *reason = json_is_true(yanked) ? "" : json_string_value(yanked);
    bool here = json_is_true(json_object_get(item, "_yanked-here"));
    return pw_entry_new(&(PwEntry){.file = &file,
                                   .origin = pw_origin_from_text(pw_json_get_text(item, "_origin")),
                                   .yanked_upstream = here ? NULL : reason,
                                   .yanked_here = here ? reason : NULL,
                                   .project_status = status});
}

PwEntryArray *pw_simple_read_project(GBytes *text, const char *project, GError **error)
{
    g_autoptr(json_t) document = parse(text);
    const json_t *items = json_object_get(document, "files");
    if (json_array_size(items) == 0) {
        pw_fail(error, PW_ERROR_INVALID, "it is not JSON with a list of files");
        return NULL;
    }
    const json_t *marker = json_object_get(document, "project-status");
    const char *word = pw_json_get_text(marker, "status");
    g_autofree char *status =
        word ? g_strjoin(": ", word, pw_json_get_text(marker, "reason"), NULL) : NULL;
    g_autoptr(PwEntryArray) entries = pw_entry_array_new();
    for (size_t i = 0; i < json_array_size(items); i++) {
        PwEntry *entry = read_entry(json_array_get(items, i), project, status, error);
        if (!entry)
            return NULL;
        pw_entry_array_append(entries, entry);
    }
    return g_steal_pointer(&entries);
}

GPtrArray *pw_simple_read_index(GBytes *text)
{
    g_autoptr(json_t) document = parse(text);
    const json_t *items = json_object_get(document, "projects");
    GPtrArray *projects = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *name = pw_json_get_text(json_array_get(items, i), "name");
        if (name && pw_name_is_valid(name))
            g_ptr_array_add(projects, pw_name_normalize(name));
    }
    return projects;
}

bool pw_simple_read_state(GBytes *text, PwIndex *index)
{
    g_autoptr(json_t) document = parse(text);
    const json_t *snapshot = json_object_get(document, "snapshot");
    json_int_t number = json_integer_value(snapshot);
    if (!json_is_integer(snapshot) || number < 0 || number > G_MAXINT)
        return false;
    index->snapshot = (unsigned)number;
    pw_text_set(&index->hold, pw_json_get_text(document, "hold"));
    return true;
}
