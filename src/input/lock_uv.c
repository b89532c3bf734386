/* uv.lock: a graph with markers on its edges. Each extra and group is an entry of its own here. */
#include "input/lock_graph.h"
#include "input/version_range.h"

typedef struct {
    PwLockGraph *graph;
    PwDocument *document;
    GHashTable *extras; /* the array of an extra's dependencies, to its PwLockEntry */
} Reader;

static char *selector(const char *kind, const char *project, const char *name)
{
    return g_strdup_printf("%s-%zu-%s%s%s", kind, strlen(project), project, name ? "-" : "",
                           name ?: "");
}

/* Markers know these as `extra == 'extra-3-app-gpu'`. */
static void read_conflicts(const Reader *reader)
{
    PwDocument *document = reader->document;
    GPtrArray *conflicts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    reader->graph->conflicts = conflicts;
    PW_FOREACH_ITEM(set, pw_document_array(document, document->root, "conflicts", JSON_ARRAY)) {
        GPtrArray *selectors = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(conflicts, selectors);
        PW_FOREACH_ITEM(item, set) {
            const char *extra = pw_document_text(document, item, "extra");
            const char *group = pw_document_text(document, item, "group");
            const char *kind = extra ? "extra" : group ? "group" : "project";
            const char *package = pw_document_required(document, item, "package");
            g_ptr_array_add(selectors, selector(kind, package ?: "", extra ?: group));
        }
    }
}

static void read_file(PwDocument *document, PwLockEntry *entry, const json_t *table,
                      const char *source_url)
{
    pw_lock_add_file(entry, (PwLockFile){table,
                                         pw_document_text(document, table, "filename")
                                             ?: pw_document_text(document, table, "path"),
                                         pw_document_text(document, table, "url") ?: source_url,
                                         pw_document_text(document, table, "hash")});
}

static void read_package(const Reader *reader, const json_t *table)
{
    PwDocument *document = reader->document;
    PwLockEntry *entry =
        pw_lock_add_entry(reader->graph, table, pw_document_required(document, table, "name"));
    entry->version = pw_document_text(document, table, "version");
    entry->selector = selector("project", entry->project, NULL);
    const json_t *source = pw_document_table(document, table, "source");
    const char *url = pw_document_text(document, source, "url");
    if (!source)
        pw_document_fail(document, table, "'source' is missing");
    else if (json_object_get(source, "git"))
        entry->kind = PW_LOCK_VCS;
    else if (json_object_get(source, "path"))
        entry->kind = PW_LOCK_LOCAL_FILE;
    else if (!url && !json_object_get(source, "registry"))
        entry->kind = PW_LOCK_NO_FILES;
    if (pw_document_table(document, table, "sdist"))
        read_file(document, entry, json_object_get(table, "sdist"), url);
    PW_FOREACH_ITEM(wheel, pw_document_array(document, table, "wheels", JSON_OBJECT))
        read_file(document, entry, wheel, url);
    PW_FOREACH_ITEM(marker, pw_document_array(document, table, "resolution-markers", JSON_STRING))
        pw_lock_add_condition(reader->graph, entry, marker, json_string_value(marker));
}

static void add_extras(const Reader *reader, const PwLockEntry *package, const char *key,
                       const char *kind)
{
    json_t *sets = pw_document_table(reader->document, package->table, key);
    PW_FOREACH_KEY(name, sets) {
        json_t *dependencies = pw_document_array(reader->document, sets, name, JSON_OBJECT);
        PwLockEntry *entry = pw_lock_add_entry(reader->graph, dependencies, NULL);
        entry->selector = selector(kind, package->project, name);
        g_hash_table_insert(reader->extras, dependencies, entry);
    }
}

static bool agrees(const json_t *dependency, const PwLockEntry *entry, const char *key)
{
    const json_t *value = json_object_get(dependency, key);
    return !value || json_equal(value, json_object_get(entry->table, key));
}

static void add_dependency(const Reader *reader, PwLockEntry *from, const json_t *dependency)
{
    PwDocument *document = reader->document;
    const char *name = pw_document_required(document, dependency, "name");
    const char *marker = pw_document_text(document, dependency, "marker");
    json_t *extras = pw_document_array(document, dependency, "extra", JSON_STRING)
                         ?: pw_document_array(document, dependency, "extras", JSON_STRING);
    bool is_found = false;
    PW_FOREACH(PwLockEntry, to, pw_lock_entries_named(reader->graph, name)) {
        if (!agrees(dependency, to, "version") || !agrees(dependency, to, "source"))
            continue;
        is_found = true;
        pw_lock_add_edge(reader->graph, from, to, dependency, marker);
        const json_t *offered = json_object_get(to->table, "optional-dependencies");
        PW_FOREACH_ITEM(extra, extras) {
            const json_t *set = json_object_get(offered, json_string_value(extra));
            PwLockEntry *entry = set ? g_hash_table_lookup(reader->extras, set) : NULL;
            if (entry)
                pw_lock_add_edge(reader->graph, from, entry, dependency, marker);
        }
    }
    /* The manifest has requirements as they were written, also those that apply nowhere. */
    if (!is_found && from != reader->graph->root)
        pw_document_fail(document, dependency, "the lock has no entry for the dependency %.100s",
                         name ?: "");
}

static void add_dependencies(const Reader *reader, PwLockEntry *from, json_t *dependencies)
{
    PW_FOREACH_ITEM(dependency, dependencies)
        add_dependency(reader, from, dependency);
}

static bool is_member(PwDocument *document, const json_t *manifest, const PwLockEntry *package)
{
    PW_FOREACH_ITEM(member, pw_document_array(document, manifest, "members", JSON_STRING))
        if (g_str_equal(json_string_value(member), package->project))
            return true;
    const json_t *source = json_object_get(package->table, "source");
    const char *path = pw_json_get_text(source, "editable") ?: pw_json_get_text(source, "virtual");
    return path && (g_str_equal(path, ".") || !*path);
}

/* All the extras and groups of the workspace's own members count. */
static void link_package(const Reader *reader, PwLockEntry *package, const json_t *manifest)
{
    static const char *const keys[] = {"optional-dependencies", "dev-dependencies",
                                       "dependency-groups"};
    PwLockGraph *graph = reader->graph;
    bool is_own =
        package->kind == PW_LOCK_NO_FILES && is_member(graph->document, manifest, package);
    if (is_own)
        pw_lock_add_edge(graph, graph->root, package, NULL, NULL);
    add_dependencies(
        reader, package,
        pw_document_array(graph->document, package->table, "dependencies", JSON_OBJECT));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        json_t *sets = json_object_get(package->table, keys[i]);
        PW_FOREACH_KEY(name, sets) {
            PwLockEntry *entry = g_hash_table_lookup(reader->extras, json_object_get(sets, name));
            add_dependencies(reader, entry, json_object_get(sets, name));
            if (is_own)
                pw_lock_add_edge(graph, graph->root, entry, NULL, NULL);
        }
    }
}

/* A workspace's root that is no project, or a script, has its requirements here. */
static void read_manifest(const Reader *reader, const json_t *manifest)
{
    PwDocument *document = reader->document;
    add_dependencies(reader, reader->graph->root,
                     pw_document_array(document, manifest, "requirements", JSON_OBJECT));
    json_t *groups = pw_document_table(document, manifest, "dependency-groups");
    PW_FOREACH_KEY(name, groups)
        add_dependencies(reader, reader->graph->root,
                         pw_document_array(document, groups, name, JSON_OBJECT));
}

void pw_lock_read_uv(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    const json_t *root = document->root;
    if (!pw_lock_check_format(graph, root, "version", 1))
        return;
    g_autoptr(GHashTable) extras = g_hash_table_new(NULL, NULL);
    const Reader reader = {graph, document, extras};
    graph->requires_python = pw_python_range_read(document, root, "requires-python");
    PW_FOREACH_ITEM(marker, pw_document_array(document, root, "supported-markers", JSON_STRING))
        pw_lock_add_condition(graph, graph->root, marker, json_string_value(marker));
    read_conflicts(&reader);
    PW_FOREACH_ITEM(table, pw_document_array(document, root, "package", JSON_OBJECT))
        read_package(&reader, table);

    unsigned end = graph->entries->len;
    for (unsigned i = 1; i < end; i++) {
        const PwLockEntry *package = g_ptr_array_index(graph->entries, i);
        add_extras(&reader, package, "optional-dependencies", "extra");
        add_extras(&reader, package, "dev-dependencies", "group");
        add_extras(&reader, package, "dependency-groups", "group");
    }
    const json_t *manifest = pw_document_table(document, root, "manifest");
    for (unsigned i = 1; i < end && !document->error; i++)
        link_package(&reader, g_ptr_array_index(graph->entries, i), manifest);
    read_manifest(&reader, manifest);
    if (end > 1 && !graph->root->edges->len)
        pw_document_fail(document, root, "the lock has no entry for the project itself");
}
