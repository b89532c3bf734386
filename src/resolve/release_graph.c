#include "resolve/release_graph.h"

#include "resolve/target_eval.h"

/* A release whose requirements for one extra, or for "", are to be followed. */
typedef struct {
    PwEntry *release;
    const char *extra;
} Visit;

typedef struct {
    const PwIndex *index;
    PwTargetEval *eval;
    GArray *visits;
    GHashTable *queued; /* "FILENAME EXTRA" */
} Walk;

static void queue(Walk *walk, PwEntry *release, const char *extra)
{
    Visit visit = {release, extra};
    if (g_hash_table_add(walk->queued, g_strconcat(release->name->text, " ", extra, NULL)))
        g_array_append_val(walk->visits, visit);
}

static void queue_extras(Walk *walk, PwEntry *release, const PwRequirement *requirement)
{
    for (char **extra = requirement->extras; *extra; extra++)
        queue(walk, release, *extra);
}

static bool runs(PwTargetEval *eval, PwEntry *entry)
{
    return pw_target_eval_runs(eval, entry->file);
}

/* Lower is better: installers take a yanked release or a pre-release only if they must. */
static int reluctance(PwEntry *entry)
{
    return 2 * (pw_entry_yanked(entry) != NULL) + pw_version_is_prerelease(entry->name->version);
}

static void meet(Walk *walk, const PwRequirement *requirement, PwIndex *needs)
{
    const PwEntryArray *entries = pw_index_project(walk->index, requirement->project);
    PwEntry *best = NULL;
    unsigned position = 0;
    for (unsigned i = entries ? entries->len : 0; i-- > 0 && (!best || reluctance(best));) {
        PwEntry *entry = entries->pdata[i];
        if ((!best || reluctance(entry) < reluctance(best)) &&
            pw_filename_matches(entry->name, requirement) && runs(walk->eval, entry)) {
            best = entry;
            position = i;
        }
    }
    if (!best)
        return;
    position = pw_entry_array_release_start(entries, best->name, position);
    pw_index_put(needs, entries->pdata[position]);
    queue_extras(walk, entries->pdata[position], requirement);
}

static void follow_requirement(Walk *walk, Visit visit, const PwRequirement *requirement,
                               PwIndex *needs)
{
    if (pw_target_eval_requirement(walk->eval, requirement, visit.extra) != PW_MARKER_TRUE)
        return;
    /* An extra may stand for other extras of the same release. */
    if (g_str_equal(requirement->project, visit.release->name->project))
        queue_extras(walk, visit.release, requirement);
    else
        meet(walk, requirement, needs);
}

static void follow_file(Walk *walk, Visit visit, PwEntry *entry, PwIndex *needs)
{
    PwTargetEval *eval = walk->eval;
    PW_FOREACH_TARGET_GROUP(eval, pw_targets_all(eval->targets), PW_LATEST_PATCH)
        PW_FOREACH(const PwRequirement, requirement,
                   runs(eval, entry) ? entry->file->metadata->requires : NULL)
            follow_requirement(walk, visit, requirement, needs);
}

static void follow_release(Walk *walk, Visit visit, PwIndex *needs)
{
    const PwEntryArray *entries = pw_index_project(walk->index, visit.release->name->project);
    unsigned start = 0;
    pw_entry_array_locate(entries, visit.release->name, &start);
    for (unsigned i = start, end = pw_entry_array_release_end(entries, start); i < end; i++)
        follow_file(walk, visit, entries->pdata[i], needs);
}

static void follow_pins(Walk *walk, const PwPinList *list, PwIndex *pinned)
{
    PW_FOREACH(const PwPin, pin, list->pins)
        PW_FOREACH_TARGET_GROUP(walk->eval, pw_targets_all(walk->eval->targets), PW_LATEST_PATCH)
            if (pw_target_eval_marker(walk->eval, pin->requirement->marker, "") == PW_MARKER_TRUE)
                meet(walk, pin->requirement, pinned);
}

PwReleaseGraph *pw_release_graph_new(const PwTargets *targets, const PwIndex *index,
                                     const GPtrArray *lists)
{
    PwReleaseGraph *graph = g_new(PwReleaseGraph, 1);
    *graph =
        (PwReleaseGraph){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pw_index_free),
                         pw_index_new(index->name)};
    g_autoptr(PwTargetEval) eval = pw_target_eval_new(targets);
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GHashTable) queued = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {index, eval, visits, queued};
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i)) {
        g_hash_table_insert(graph->needs, (void *)entries->pdata[i], pw_index_new(index->name));
        queue(&walk, entries->pdata[i], "");
    }
    PW_FOREACH(const PwPinList, list, lists)
        follow_pins(&walk, list, graph->pinned);
    for (unsigned i = 0; i < visits->len; i++) {
        Visit visit = g_array_index(visits, Visit, i);
        follow_release(&walk, visit, g_hash_table_lookup(graph->needs, visit.release));
    }
    return graph;
}

void pw_release_graph_free(PwReleaseGraph *graph)
{
    g_hash_table_unref(graph->needs);
    pw_index_free(graph->pinned);
    g_free(graph);
}
