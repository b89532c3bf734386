/* pylock.toml (PEP 751): a flat list with a marker on each package. */
#include "input/lock_graph.h"
#include "input/version_range.h"

static const char *read_hash(PwLockGraph *graph, const json_t *file)
{
    static const char *const algorithms[] = {"sha256", "sha512", "sha384", "sha224", "sha1", "md5"};
    json_t *hashes = pw_document_table(graph->document, file, "hashes");
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        const char *hex = pw_document_text(graph->document, hashes, algorithms[i]);
        g_autofree char *hash = hex ? g_strconcat(algorithms[i], ":", hex, NULL) : NULL;
        if (hash)
            return g_string_chunk_insert(graph->texts, hash);
    }
    if (json_object_size(hashes))
        pw_document_fail(graph->document, hashes,
                         "pinwheel can check none of these hashes; lock with sha256");
    return NULL;
}

static void read_file(PwLockGraph *graph, PwLockEntry *entry, const json_t *table)
{
    PwDocument *document = graph->document;
    const char *url = pw_document_text(document, table, "url");
    const char *name = pw_document_text(document, table, "name")
                           ?: (url ? NULL : pw_document_text(document, table, "path"));
    if (table)
        pw_lock_add_file(entry, (PwLockFile){table, name, url, read_hash(graph, table)});
}

static void read_package(PwLockGraph *graph, const json_t *table)
{
    PwDocument *document = graph->document;
    PwLockEntry *entry =
        pw_lock_add_entry(graph, table, pw_document_required(document, table, "name"));
    entry->version = pw_document_text(document, table, "version");
    pw_lock_add_edge(graph, graph->root, entry, json_object_get(table, "marker"),
                     pw_document_text(document, table, "marker"));
    const json_t *archive = pw_document_table(document, table, "archive");
    if (json_object_get(table, "vcs"))
        entry->kind = PW_LOCK_VCS;
    else if (json_object_get(table, "directory"))
        entry->kind = PW_LOCK_NO_FILES;
    else if (archive && g_str_has_prefix(pw_json_get_text(archive, "url") ?: "file:", "file:"))
        entry->kind = PW_LOCK_LOCAL_FILE;
    read_file(graph, entry, archive);
    read_file(graph, entry, pw_document_table(document, table, "sdist"));
    PW_FOREACH_ITEM(wheel, pw_document_array(document, table, "wheels", JSON_OBJECT))
        read_file(graph, entry, wheel);
}

void pw_lock_read_pylock(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    const json_t *root = document->root;
    if (!pw_lock_check_format(graph, root, "lock-version", 1))
        return;
    graph->requires_python = pw_python_range_read(document, root, "requires-python");
    PW_FOREACH_ITEM(marker, pw_document_array(document, root, "environments", JSON_STRING))
        pw_lock_add_condition(graph, graph->root, marker, json_string_value(marker));
    PW_FOREACH_ITEM(table, pw_document_array(document, root, "packages", JSON_OBJECT))
        read_package(graph, table);
}
