#include "input/lock_graph.h"

#include "base/groups.h"
#include "base/text.h"
#include "model/target_markers.h"
#include "pep/name.h"
#include "pep/scan.h"

struct PwLockMarker {
    PwMarker *marker;
    PwTargetSet holds;
    unsigned selection; /* that `holds` is for, from 1 */
};

typedef struct {
    PwLockGraph *graph;
    GPtrArray *selectors; /* all that `conflicts` names */
    GPtrArray *chosen;    /* those of the selection in hand, and a NULL */
    unsigned selection;
} Walk;

static void free_entry(void *data)
{
    PwLockEntry *entry = data;
    g_free(entry->project);
    g_free(entry->selector);
    g_array_unref(entry->files);
    g_array_unref(entry->edges);
    g_ptr_array_unref(entry->hashes);
    g_ptr_array_unref(entry->conditions);
    g_free(entry);
}

static void free_marker(void *data)
{
    pw_marker_free(((PwLockMarker *)data)->marker);
    g_free(data);
}

PwLockGraph *pw_lock_graph_new(PwDocument *document)
{
    PwLockGraph *graph = g_new(PwLockGraph, 1);
    *graph = (PwLockGraph){
        .document = document,
        .entries = g_ptr_array_new_with_free_func(free_entry),
        .by_project = pw_groups_new(),
        .markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_marker),
        .selections = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .texts = g_string_chunk_new(4096)};
    graph->root = pw_lock_add_entry(graph, document->root, NULL);
    return graph;
}

void pw_lock_graph_free(PwLockGraph *graph)
{
    g_hash_table_unref(graph->by_project);
    g_hash_table_unref(graph->markers);
    g_ptr_array_unref(graph->entries);
    g_ptr_array_unref(graph->selections);
    g_clear_pointer(&graph->conflicts, g_ptr_array_unref);
    g_string_chunk_free(graph->texts);
    g_free(graph->requires_python);
    g_free(graph);
}

PwLockEntry *pw_lock_add_entry(PwLockGraph *graph, const json_t *table, const char *name)
{
    PwLockEntry *entry = g_new(PwLockEntry, 1);
    *entry = (PwLockEntry){.table = table,
                           .project = pw_name_normalize(name ?: ""),
                           .kind = name ? PW_LOCK_MIRRORED : PW_LOCK_NO_FILES,
                           .files = g_array_new(false, false, sizeof(PwLockFile)),
                           .hashes = g_ptr_array_new(),
                           .edges = g_array_new(false, false, sizeof(PwLockEdge)),
                           .conditions = g_ptr_array_new()};
    g_ptr_array_add(graph->entries, entry);
    if (name)
        pw_groups_add(graph->by_project, entry->project, entry);
    if (name && !pw_name_is_valid(name)) {
        g_autofree char *excerpt = pw_scan_excerpt(name);
        pw_document_fail(graph->document, table, "'%s' is no name of a project", excerpt);
    }
    return entry;
}

void pw_lock_add_file(PwLockEntry *entry, PwLockFile file)
{
    g_array_append_val(entry->files, file);
}

static PwLockMarker *find_marker(PwLockGraph *graph, const json_t *where, const char *text)
{
    PwLockMarker *known = text && *text ? g_hash_table_lookup(graph->markers, text) : NULL;
    if (known || !text || !*text)
        return known;
    g_autoptr(GError) error = NULL;
    PwMarker *marker = pw_marker_parse(text, &error);
    if (!marker) {
        pw_document_fail(graph->document, where, "cannot read a marker: %s", error->message);
        return NULL;
    }
    known = g_memdup2(&(PwLockMarker){.marker = marker}, sizeof *known);
    g_hash_table_insert(graph->markers, g_strdup(text), known);
    return known;
}

void pw_lock_add_edge(PwLockGraph *graph, PwLockEntry *from, PwLockEntry *to, const json_t *where,
                      const char *marker)
{
    PwLockEdge edge = {to, find_marker(graph, where, marker)};
    g_array_append_val(from->edges, edge);
    to->is_needed = true;
}

void pw_lock_add_condition(PwLockGraph *graph, PwLockEntry *entry, const json_t *where,
                           const char *marker)
{
    g_ptr_array_add(entry->conditions, find_marker(graph, where, marker));
}

const GPtrArray *pw_lock_entries_named(const PwLockGraph *graph, const char *name)
{
    g_autofree char *project = pw_name_normalize(name ?: "");
    return g_hash_table_lookup(graph->by_project, project);
}

bool pw_lock_check_format(PwLockGraph *graph, const json_t *table, const char *key, unsigned newest)
{
    PwDocument *document = graph->document;
    const json_t *value = json_object_get(table, key);
    const char *tool = document->list->lock_tool;
    g_autofree char *text =
        json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                               : pw_scan_excerpt(json_string_value(value) ?: "");
    if (!g_ascii_isdigit(*text))
        return pw_document_fail(document, table,
                                "this is no lock as %s writes it: it lacks the number '%s'", tool,
                                key);
    return g_ascii_strtoull(text, NULL, 10) <= newest ||
           pw_document_fail(document, json_is_string(value) ? value : table,
                            "this lock has %s %s, and pinwheel reads up to %u\n"
                            "upgrade pinwheel, or have %s export a requirements file",
                            key, text, newest, tool);
}

static PwTargetSet all_targets(const PwIndexConfig *index)
{
    return pw_target_set_range(0, pw_targets_count(index->targets) + index->universal);
}

static PwTargetSet evaluate(const PwIndexConfig *index, const PwMarker *marker,
                            const char *const *extras)
{
    PwTargetSet holds = pw_targets_where(index->targets, marker, extras);
    if (index->universal && pw_targets_first_minor(index->targets, marker, extras, 0))
        pw_target_set_add(&holds, pw_targets_count(index->targets));
    return holds;
}

static PwTargetSet where_it_holds(const Walk *walk, PwLockMarker *known)
{
    const PwIndexConfig *index = walk->graph->document->index;
    if (!known)
        return all_targets(index);
    if (!known->selection ||
        (known->selection != walk->selection && pw_marker_mentions_extra(known->marker))) {
        known->selection = walk->selection;
        known->holds = evaluate(index, known->marker,
                                walk->graph->conflicts && walk->chosen
                                    ? (const char *const *)walk->chosen->pdata
                                    : NULL);
    }
    return known->holds;
}

static PwTargetSet where_allowed(const Walk *walk, const PwLockEntry *entry)
{
    PwTargetSet allowed = entry->conditions->len ? PW_NO_TARGETS : where_it_holds(walk, NULL);
    PW_FOREACH(PwLockMarker, condition, entry->conditions)
        allowed = pw_target_set_union(allowed, where_it_holds(walk, condition));
    return allowed;
}

static PwTargetSet project_bounds(const Walk *walk)
{
    PwLockGraph *graph = walk->graph;
    PwLockMarker *python = find_marker(graph, graph->root->table, graph->requires_python);
    return pw_target_set_intersect(where_it_holds(walk, python), where_allowed(walk, graph->root));
}

PwTargetSet pw_lock_entry_bounds(PwLockGraph *graph, const PwLockEntry *entry)
{
    const Walk walk = {graph, .selection = 1};
    return pw_target_set_intersect(project_bounds(&walk), where_allowed(&walk, entry));
}

static bool has(const GPtrArray *texts, const char *text)
{
    PW_FOREACH(const char, other, texts)
        if (g_strcmp0(other, text) == 0)
            return true;
    return false;
}

static void reach(const Walk *walk, GPtrArray *queue, PwLockEntry *entry, PwTargetSet targets)
{
    if (entry->selector && has(walk->selectors, entry->selector) &&
        !has(walk->chosen, entry->selector))
        return;
    targets = pw_target_set_intersect(targets, where_allowed(walk, entry));
    if (entry->is_visited && pw_target_set_covers(entry->reached_now, targets))
        return;
    entry->is_visited = true;
    entry->reached_now = pw_target_set_union(entry->reached_now, targets);
    entry->reached = pw_target_set_union(entry->reached, targets);
    g_ptr_array_add(queue, entry);
}

static void walk_from(const Walk *walk, PwLockEntry *start)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    reach(walk, queue, start, project_bounds(walk));
    PW_FOREACH(const PwLockEntry, entry, queue)
        PW_FOREACH_VALUE(const PwLockEdge, edge, entry->edges)
            reach(walk, queue, edge->to,
                  pw_target_set_intersect(entry->reached_now, where_it_holds(walk, edge->marker)));
}

static void walk_selection(const Walk *walk)
{
    PwLockGraph *graph = walk->graph;
    PW_FOREACH(PwLockEntry, entry, graph->entries) {
        entry->reached_now = PW_NO_TARGETS;
        entry->is_visited = false;
    }
    walk_from(walk, graph->root);
    /* The project must be what needs the others: first those that nothing needs, then cycles. */
    for (int round = 0; graph->lacks_roots && round < 2; round++)
        PW_FOREACH(PwLockEntry, entry, graph->entries)
            if (round ? !entry->is_visited : !entry->is_needed)
                walk_from(walk, entry);
}

static bool conflicts_with_chosen(const Walk *walk, const char *selector)
{
    PW_FOREACH(const GPtrArray, conflict, walk->graph->conflicts)
        PW_FOREACH(const char, other, has(conflict, selector) ? conflict : NULL)
            if (has(walk->chosen, other))
                return true;
    return false;
}

static void keep_selection_if_full(const Walk *walk)
{
    PW_FOREACH(const char, selector, walk->selectors)
        if (!conflicts_with_chosen(walk, selector))
            return;
    GPtrArray *entries = g_ptr_array_new();
    PW_FOREACH(PwLockEntry, entry, walk->graph->entries)
        if (pw_target_set_any(entry->reached_now))
            g_ptr_array_add(entries, entry);
    g_ptr_array_add(walk->graph->selections, entries);
}

/* Walks the selection in hand, and each that adds selectors from `start` on. */
static void walk_selections(Walk *walk, unsigned start)
{
    PwDocument *document = walk->graph->document;
    if (++walk->selection > PW_LOCK_MAX_SELECTIONS ||
        walk->selectors->len > PW_LOCK_MAX_SELECTIONS) {
        pw_document_fail(document, json_object_get(document->root, "conflicts"),
                         "its conflicts leave more combinations of extras and groups than the "
                         "limit of %d\nhave uv export a pylock.toml for each that is used",
                         PW_LOCK_MAX_SELECTIONS);
        return;
    }
    walk_selection(walk);
    keep_selection_if_full(walk);
    for (unsigned i = start; i < walk->selectors->len && !document->error; i++) {
        char *selector = g_ptr_array_index(walk->selectors, i);
        if (conflicts_with_chosen(walk, selector))
            continue;
        g_ptr_array_insert(walk->chosen, 0, selector);
        walk_selections(walk, i + 1);
        g_ptr_array_remove_index(walk->chosen, 0);
    }
}

void pw_lock_graph_walk(PwLockGraph *graph)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const GPtrArray, conflict, graph->conflicts)
        PW_FOREACH(char, selector, conflict)
            g_hash_table_add(named, selector);
    g_autoptr(GPtrArray) selectors = pw_text_sorted_keys(named);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_ptr_array_add(chosen, NULL);
    walk_selections(&(Walk){graph, selectors, chosen, 0}, 0);
}
