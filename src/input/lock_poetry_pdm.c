/* poetry.lock and pdm.lock. Both list filenames and hashes. Their newer formats have a marker on
 * each package, and their older ones only on the dependencies. */
#include "input/lock_graph.h"
#include "input/pin_requirement.h"
#include "input/version_range.h"

/* `url` is that of a package that has one file and comes from no index, or NULL. */
static void read_files(PwDocument *document, PwLockEntry *entry, json_t *files, const char *url)
{
    PW_FOREACH_ITEM(file, files)
        pw_lock_add_file(entry, (PwLockFile){file, pw_document_text(document, file, "file"),
                                             url ?: pw_document_text(document, file, "url"),
                                             pw_document_text(document, file, "hash")});
    if (url && !entry->files->len)
        pw_lock_add_file(entry, (PwLockFile){entry->table, .url = url});
}

/* The oldest formats have the files under [metadata.files], by `key`. */
static json_t *find_files(PwDocument *document, const json_t *package, const char *key)
{
    const json_t *metadata = json_object_get(document->root, "metadata");
    return pw_document_array(document, package, "files", JSON_OBJECT)
               ?: pw_document_array(document, pw_document_table(document, metadata, "files"), key,
                                    JSON_OBJECT);
}

static PwLockEntry *add_package(PwLockGraph *graph, const json_t *table, const char *python_key)
{
    PwDocument *document = graph->document;
    PwLockEntry *entry =
        pw_lock_add_entry(graph, table, pw_document_required(document, table, "name"));
    entry->version = pw_document_text(document, table, "version");
    /* This repeats the package's own Requires-Python, which may be malformed. */
    g_autofree char *python =
        graph->lacks_roots ? pw_python_range_marker(pw_json_get_text(table, python_key)) : NULL;
    pw_lock_add_condition(graph, entry, table, python);
    return entry;
}

/* Where a project is locked at several versions, `specifier`, which may be NULL, tells which. */
static void add_dependency(PwLockGraph *graph, PwLockEntry *from, const char *name,
                           const PwSpecifier *specifier, const char *marker)
{
    const GPtrArray *entries = pw_lock_entries_named(graph, name);
    PW_FOREACH(PwLockEntry, to, entries)
        if (to != from && (entries->len == 1 || !specifier ||
                           pw_specifier_contains_text(specifier, to->version ?: "")))
            pw_lock_add_edge(graph, from, to, from->table, marker);
}

static void add_poetry_dependency(PwLockGraph *graph, PwLockEntry *from, const char *name,
                                  const json_t *value)
{
    const char *range = json_string_value(value) ?: pw_json_get_text(value, "version");
    g_autofree char *text = pw_version_range_specifier(range ?: "*");
    g_autoptr(PwSpecifier) specifier = text ? pw_specifier_parse(text, NULL) : NULL;
    add_dependency(graph, from, name, specifier,
                   pw_document_text(graph->document, value, "markers"));
}

static void link_poetry_package(PwLockGraph *graph, PwLockEntry *entry)
{
    json_t *dependencies = pw_document_table(graph->document, entry->table, "dependencies");
    PW_FOREACH_KEY(name, dependencies) {
        json_t *value = json_object_get(dependencies, name);
        if (!json_is_array(value))
            add_poetry_dependency(graph, entry, name, value);
        PW_FOREACH_ITEM(item, value)
            add_poetry_dependency(graph, entry, name, item);
    }
}

/* `markers` is one for all the package's groups, or a table with those of some of them. */
static void add_poetry_markers(PwLockGraph *graph, PwLockEntry *entry)
{
    PwDocument *document = graph->document;
    const json_t *markers = json_object_get(entry->table, "markers");
    if (!json_is_object(markers)) {
        pw_lock_add_edge(graph, graph->root, entry, markers,
                         pw_document_text(document, entry->table, "markers"));
        return;
    }
    PW_FOREACH_ITEM(group, pw_document_array(document, entry->table, "groups", JSON_STRING))
        pw_lock_add_edge(graph, graph->root, entry, markers,
                         pw_document_text(document, markers, json_string_value(group)));
}

static void read_poetry_package(PwLockGraph *graph, const json_t *table)
{
    PwDocument *document = graph->document;
    PwLockEntry *entry = add_package(graph, table, "python-versions");
    const json_t *source = pw_document_table(document, table, "source");
    const char *type = pw_document_text(document, source, "type") ?: "";
    entry->kind = g_str_equal(type, "git")         ? PW_LOCK_VCS
                  : g_str_equal(type, "directory") ? PW_LOCK_NO_FILES
                  : g_str_equal(type, "file")      ? PW_LOCK_LOCAL_FILE
                                                   : entry->kind;
    read_files(document, entry, find_files(document, table, pw_json_get_text(table, "name") ?: ""),
               g_str_equal(type, "url") ? pw_document_required(document, source, "url") : NULL);
    if (!graph->lacks_roots)
        add_poetry_markers(graph, entry);
}

void pw_lock_read_poetry(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    const json_t *metadata = pw_document_table(document, document->root, "metadata");
    if (!pw_lock_check_format(graph, metadata, "lock-version", 2))
        return;
    graph->requires_python = pw_python_range_read(document, metadata, "python-versions");
    json_t *packages = pw_document_array(document, document->root, "package", JSON_OBJECT);
    PW_FOREACH_ITEM(table, packages)
        graph->lacks_roots |= !json_array_size(json_object_get(table, "groups"));
    PW_FOREACH_ITEM(table, packages)
        read_poetry_package(graph, table);
    PW_FOREACH(PwLockEntry, entry, graph->lacks_roots ? graph->entries : NULL)
        link_poetry_package(graph, entry);
}

static void link_pdm_package(PwLockGraph *graph, PwLockEntry *entry)
{
    PW_FOREACH_ITEM(item,
                    pw_document_array(graph->document, entry->table, "dependencies", JSON_STRING)) {
        /* One that is no requirement, such as "-e file:...", leaves its entry as a root. */
        g_autoptr(PwRequirement) needed = pw_requirement_parse(json_string_value(item), NULL);
        if (needed)
            add_dependency(graph, entry, needed->project, needed->specifier,
                           needed->marker ? pw_marker_text(needed->marker) : NULL);
    }
}

static void read_pdm_package(PwLockGraph *graph, const json_t *table)
{
    PwDocument *document = graph->document;
    PwLockEntry *entry = add_package(graph, table, "requires_python");
    const char *url = pw_document_text(document, table, "url");
    const char *path =
        url && g_str_has_prefix(url, "file:") ? url : pw_document_text(document, table, "path");
    /* A package with extras is a second entry, beside the plain one that has its files. */
    if (json_array_size(json_object_get(table, "extras")))
        entry->kind = PW_LOCK_NO_FILES;
    else if (json_object_get(table, "git") || json_object_get(table, "revision"))
        entry->kind = PW_LOCK_VCS;
    else if (path)
        entry->kind = pw_pin_names_archive(path) ? PW_LOCK_LOCAL_FILE : PW_LOCK_NO_FILES;
    g_autofree char *key = g_strconcat(entry->project, " ", entry->version, NULL);
    read_files(document, entry, find_files(document, table, key), url);
    if (!graph->lacks_roots)
        pw_lock_add_edge(graph, graph->root, entry, json_object_get(table, "marker"),
                         pw_document_text(document, table, "marker"));
}

/* A target's platform is spelled in many ways, which all name the system. */
static void add_pdm_target(PwLockGraph *graph, const json_t *target)
{
    static const char *const systems[][2] = {
        {"linux", "linux"}, {"alpine", "linux"}, {"windows", "win32"}, {"macos", "darwin"}};
    g_autofree char *python = pw_python_range_read(graph->document, target, "requires_python");
    const char *platform = pw_document_text(graph->document, target, "platform") ?: "";
    g_autoptr(GString) marker = g_string_new(python);
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (strstr(platform, systems[i][0]))
            g_string_append_printf(marker, "%ssys_platform == '%s'", marker->len ? " and " : "",
                                   systems[i][1]);
    pw_lock_add_condition(graph, graph->root, target, marker->str);
}

void pw_lock_read_pdm(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    const json_t *metadata = pw_document_table(document, document->root, "metadata");
    if (!pw_lock_check_format(graph, metadata, "lock_version", 4))
        return;
    graph->lacks_roots = true;
    PW_FOREACH_ITEM(strategy, pw_document_array(document, metadata, "strategy", JSON_STRING))
        graph->lacks_roots &= !g_str_equal(json_string_value(strategy), "inherit_metadata");
    PW_FOREACH_ITEM(target, pw_document_array(document, metadata, "targets", JSON_OBJECT))
        add_pdm_target(graph, target);
    PW_FOREACH_ITEM(table, pw_document_array(document, document->root, "package", JSON_OBJECT))
        read_pdm_package(graph, table);
    PW_FOREACH(PwLockEntry, entry, graph->lacks_roots ? graph->entries : NULL)
        link_pdm_package(graph, entry);
}
