#include "gate/intended_targets.h"

#include "base/groups.h"
#include "model/target_markers.h"
#include "resolve/target_eval.h"

struct PwIntendedTargets {
    const PwIndex *index;
    PwTargetEval *eval;
    const PwCheck *check;
    GHashTable *by_project;   /* to PwTargetSet */
    GHashTable *asked_extras; /* project to the extras that anything asks of it, "" among them */
    GPtrArray *queue;         /* projects whose targets have grown */
};

static PwTargetSet platforms_where(PwTargetEval *eval, const PwMarker *marker, const char *extra)
{
    const PwTargets *targets = eval->targets;
    PwTargetSet holds = PW_NO_TARGETS, platforms = PW_NO_TARGETS;
    PW_FOREACH_TARGET_GROUP(eval, pw_targets_all(targets), PW_LATEST_PATCH)
        if (pw_target_eval_marker(eval, marker, extra) != PW_MARKER_FALSE)
            holds = pw_target_set_union(holds, eval->alike);
    for (unsigned i = 0; i < targets->platforms->len; i++)
        if (pw_target_set_overlaps(holds, pw_targets_of_platform(targets, i)))
            platforms = pw_target_set_union(platforms, pw_targets_of_platform(targets, i));
    return platforms;
}

static void widen(PwIntendedTargets *intended, const char *project, PwTargetSet more)
{
    PwTargetSet *set = g_hash_table_lookup(intended->by_project, project);
    if (!pw_target_set_any(more) || (set && pw_target_set_covers(*set, more)))
        return;
    more = set ? pw_target_set_union(*set, more) : more;
    g_hash_table_insert(intended->by_project, (char *)project, g_memdup2(&more, sizeof more));
    g_ptr_array_add(intended->queue, (char *)project);
}

static void note_extra(PwIntendedTargets *intended, const char *project, const char *extra)
{
    GPtrArray *extras = g_hash_table_lookup(intended->asked_extras, project);
    if (!extras || !g_ptr_array_find_with_equal_func(extras, extra, g_str_equal, NULL))
        pw_groups_add(intended->asked_extras, project, extra);
}

static void note_requirement(PwIntendedTargets *intended, const PwRequirement *requirement)
{
    note_extra(intended, requirement->project, "");
    for (char **extra = requirement->extras; *extra; extra++)
        note_extra(intended, requirement->project, *extra);
}

static void add_root(PwIntendedTargets *intended, const PwProblems *gaps, const char *project,
                     const PwMarker *marker)
{
    PwTargetSet set = platforms_where(intended->eval, marker, "");
    PW_FOREACH(const PwProblem, gap, gaps)
        if (g_str_equal(gap->subject, project))
            set = pw_target_set_minus(set, pw_targets_parse(intended->eval->targets, gap->targets));
    widen(intended, project, set);
}

/* The pins, the added wheels, and the projects that nothing needs. */
static void add_roots(PwIntendedTargets *intended, const PwCheck *check)
{
    g_autoptr(PwProblems) gaps = pw_check_gaps(check->proposal, check->evidence);
    PW_FOREACH(const PwPinList, list, check->evidence->lists)
        PW_FOREACH(const PwPin, pin, list->pins) {
            note_requirement(intended, pin->requirement);
            add_root(intended, gaps, pin->requirement->project, pin->requirement->marker);
        }
    g_autoptr(PwEntryArray) entries = pw_index_entries(check->next);
    PW_FOREACH(PwEntry, entry, entries)
        PW_FOREACH(const PwRequirement, requirement, entry->file->metadata->requires)
            note_requirement(intended, requirement);
    PW_FOREACH(PwEntry, entry, entries) {
        const char *project = entry->name->project;
        if (entry->origin == PW_ORIGIN_LOCAL ||
            !g_hash_table_contains(intended->asked_extras, project)) {
            note_extra(intended, project, "");
            add_root(intended, gaps, project, NULL);
        }
    }
}

/* In a universal index, what nothing on its targets leads to is there for other platforms. */
static PwTargetSet of_project(const PwIntendedTargets *intended, const char *project)
{
    const PwTargetSet *set = g_hash_table_lookup(intended->by_project, project);
    if (set)
        return *set;
    return intended->check->config->universal ? PW_NO_TARGETS
                                              : pw_targets_all(intended->eval->targets);
}

static void pass_on(PwIntendedTargets *intended, const char *project)
{
    const GPtrArray *extras = g_hash_table_lookup(intended->asked_extras, project);
    PwTargetSet own = of_project(intended, project);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PwEntry, entry, pw_index_project(intended->index, project)) {
        if (!g_hash_table_add(seen, entry->file->metadata))
            continue;
        PW_FOREACH(const PwRequirement, requirement, entry->file->metadata->requires)
            PW_FOREACH(const char, extra, extras)
                widen(intended, requirement->project,
                      pw_target_set_intersect(
                          own, platforms_where(intended->eval, requirement->marker, extra)));
    }
}

PwIntendedTargets *pw_intended_targets_new(const PwCheck *check)
{
    PwIntendedTargets *intended = g_new(PwIntendedTargets, 1);
    *intended = (PwIntendedTargets){
        check->next,     pw_target_eval_new(check->config->targets),
        check,           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        pw_groups_new(), g_ptr_array_new()};
    add_roots(intended, check);
    PW_FOREACH(const char, project, intended->queue)
        pass_on(intended, project);
    return intended;
}

void pw_intended_targets_free(PwIntendedTargets *intended)
{
    pw_target_eval_free(intended->eval);
    g_hash_table_unref(intended->by_project);
    g_hash_table_unref(intended->asked_extras);
    g_ptr_array_unref(intended->queue);
    g_free(intended);
}

PwTargetSet pw_intended_targets_of(const PwIntendedTargets *intended, PwFile *file)
{
    const PwTargets *targets = intended->eval->targets;
    PwTargetSet locked = PW_NO_TARGETS;
    bool is_locked = false;
    PW_FOREACH(const PwPinList, list, intended->check->evidence->lists)
        PW_FOREACH(const PwPin, pin, list->pins) {
            if (!pw_pin_locks(pin, file))
                continue;
            const PwMarker *marker = pin->requirement->marker;
            locked = pw_target_set_union(locked, marker ? pw_targets_where(targets, marker, NULL)
                                                        : pw_targets_all(targets));
            is_locked = true;
        }
    PwTargetSet set = of_project(intended, file->name->project);
    return is_locked ? pw_target_set_intersect(set, locked) : set;
}
