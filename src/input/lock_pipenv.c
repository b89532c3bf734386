/* Pipfile.lock: JSON, with a section for each category. It gives hashes, but no filenames. */
#include "input/lock_graph.h"
#include "input/pin_requirement.h"

/* A Pipfile may give a marker's variable as a key: sys_platform = "== 'win32'". */
static char *read_marker(PwDocument *document, json_t *table)
{
    GString *marker = g_string_new(NULL);
    PW_FOREACH_KEY(key, table) {
        bool is_whole = g_str_equal(key, "markers");
        const char *value =
            is_whole ? pw_document_text(document, table, key) : pw_json_get_text(table, key);
        g_autofree char *clause = value ? g_strconcat(is_whole ? "" : key, " ", value, NULL) : NULL;
        g_autoptr(PwMarker) parsed = clause && !is_whole ? pw_marker_parse(clause, NULL) : NULL;
        if (parsed || (is_whole && value && *value))
            g_string_append_printf(marker, "%s(%s)", marker->len ? " and " : "", clause);
    }
    return g_string_free(marker, false);
}

static PwLockKind read_kind(const json_t *table, const char *location)
{
    static const char *const systems[] = {"git", "hg", "svn", "bzr"};
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (json_object_get(table, systems[i]))
            return PW_LOCK_VCS;
    if (!location || g_str_has_prefix(location, "http:") || g_str_has_prefix(location, "https:"))
        return PW_LOCK_MIRRORED;
    return pw_pin_names_archive(location) ? PW_LOCK_LOCAL_FILE : PW_LOCK_NO_FILES;
}

static void read_package(PwLockGraph *graph, const char *name, json_t *table)
{
    PwDocument *document = graph->document;
    PwLockEntry *entry = pw_lock_add_entry(graph, table, name);
    const char *location =
        pw_document_text(document, table, "file") ?: pw_document_text(document, table, "path");
    const char *version = pw_document_text(document, table, "version");
    entry->version = version ? version + strspn(version, "=") : NULL;
    entry->kind = read_kind(table, location);
    json_t *hashes = pw_document_array(document, table, "hashes", JSON_STRING);
    PW_FOREACH_ITEM(hash, hashes)
        g_ptr_array_add(entry->hashes, (char *)json_string_value(hash));
    if (location)
        pw_lock_add_file(entry, (PwLockFile){table, .url = location,
                                             .hash = json_string_value(json_array_get(hashes, 0))});
    g_autofree char *marker = read_marker(document, table);
    pw_lock_add_edge(graph, graph->root, entry, table, marker);
}

void pw_lock_read_pipenv(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    if (!pw_lock_check_format(graph, pw_document_table(document, document->root, "_meta"),
                              "pipfile-spec", 6))
        return;
    PW_FOREACH_KEY(category, document->root) {
        json_t *packages = g_str_equal(category, "_meta")
                               ? NULL
                               : pw_document_table(document, document->root, category);
        PW_FOREACH_KEY(name, packages)
            read_package(graph, name, pw_document_table(document, packages, name));
    }
}
