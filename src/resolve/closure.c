#include "resolve/closure.h"

#include "base/groups.h"
#include "resolve/sure_installs.h"

PwPlan *pw_closure_plan(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *index,
                        const GPtrArray *lists, const PwIndex *preferred)
{
    PwResolveContext context = {mode, config, index, .preferred = preferred};
    return pw_plan_make(&context, lists);
}

PwPlan *pw_closure_trial(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *index,
                         const GPtrArray *lists)
{
    PwResolveContext context = {mode, config, .published = index};
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    PW_FOREACH(const PwPinList, list, lists)
        g_ptr_array_extend(pins, list->pins, NULL, NULL);
    g_autoptr(GHashTable) sure = pw_sure_installs(&context, pins);
    PW_FOREACH(PwPin, pin, pins)
        if (g_hash_table_contains(sure, pin))
            pin->excluded = pw_targets_all(config->targets);
    return pw_plan_make(&context, lists);
}

GPtrArray *pw_closure_lists_for(const PwEntryArray *entries)
{
    GPtrArray *lists = pw_pin_lists_new();
    PW_FOREACH(PwEntry, entry, entries)
        pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, NULL));
    return lists;
}

/* Project to the entries that need it. */
static GHashTable *map_dependents(const PwEntryArray *entries)
{
    GHashTable *dependents = pw_groups_new();
    PW_FOREACH(PwEntry, entry, entries)
        PW_FOREACH(const PwRequirement, requirement, entry->file->metadata->requires)
            pw_groups_add(dependents, requirement->project, entry);
    return dependents;
}

PwEntryArray *pw_closure_dependents(const PwIndex *index, const PwEntryArray *entries)
{
    g_autoptr(PwEntryArray) all = entries->len ? pw_index_entries(index) : NULL;
    g_autoptr(GHashTable) dependents = map_dependents(all);
    g_autoptr(PwIndex) found = pw_index_new(index->name);
    g_autoptr(PwEntryArray) queue = pw_entry_array_new();
    pw_entry_array_extend(queue, entries);
    PW_FOREACH(PwEntry, entry, queue) {
        PW_FOREACH(PwEntry, dependent,
                   (const GPtrArray *)g_hash_table_lookup(dependents, entry->name->project)) {
            pw_index_put(found, dependent);
            pw_entry_array_add(queue, dependent);
        }
        g_hash_table_remove(dependents, entry->name->project);
    }
    return pw_index_entries(found);
}

static void free_breakage(void *data)
{
    PwBreakage *breakage = data;
    pw_entry_unref(breakage->entry);
    g_free(breakage->why);
    g_free(breakage);
}

static void add_breakage(GPtrArray *breakages, PwEntry *entry, const PwOutcome *outcome)
{
    PwBreakage breakage = {pw_entry_ref(entry), g_strdup(outcome->failure)};
    g_ptr_array_add(breakages, g_memdup2(&breakage, sizeof breakage));
}

/* Moves each entry of `suspects` that has lost a target to `breakages`. */
static void find_breakages(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *before,
                           const PwIndex *after, PwEntryArray *suspects, GPtrArray *breakages)
{
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(suspects);
    g_autoptr(PwPlan) now = pw_closure_trial(config, mode, after, lists);
    g_autoptr(GPtrArray) failing = g_ptr_array_new();
    for (unsigned i = 0; i < lists->len; i++)
        if (pw_target_set_any(g_array_index(now->outcomes, PwOutcome, i).lacking))
            g_ptr_array_add(failing, lists->pdata[i]);
    g_autoptr(PwPlan) then = pw_closure_plan(config, mode, before, failing, NULL);

    g_autoptr(PwEntryArray) rest = pw_entry_array_new();
    for (unsigned i = 0, next_failing = 0; i < lists->len; i++) {
        const PwOutcome *outcome = &g_array_index(now->outcomes, PwOutcome, i);
        if (pw_target_set_any(outcome->lacking) &&
            !pw_target_set_covers(g_array_index(then->outcomes, PwOutcome, next_failing++).lacking,
                                  outcome->lacking))
            add_breakage(breakages, suspects->pdata[i], outcome);
        else
            pw_entry_array_add(rest, suspects->pdata[i]);
    }
    g_ptr_array_set_size(&suspects->untyped, 0);
    pw_entry_array_extend(suspects, rest);
}

GPtrArray *pw_closure_breakages(const PwIndexConfig *config, const PwIndex *before,
                                const PwIndex *after)
{
    GPtrArray *breakages = g_ptr_array_new_with_free_func(free_breakage);
    g_autoptr(PwEntryArray) gone = pw_index_entries_not_in(before, after);
    g_autoptr(PwEntryArray) suspects = pw_closure_dependents(after, gone);
    if (suspects->len)
        find_breakages(config, PW_RESOLVE_AS_PIP, before, after, suspects, breakages);
    if (suspects->len && pw_index_has_yanks(before)) {
        find_breakages(config, PW_RESOLVE_AS_UV, before, after, suspects, breakages);
        find_breakages(config, PW_RESOLVE_IGNORING_YANKS, before, after, suspects, breakages);
    }
    return breakages;
}

GPtrArray *pw_closure_installing_nowhere(const PwIndexConfig *config, const PwIndex *index,
                                         const PwEntryArray *entries)
{
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(entries);
    g_autoptr(PwPlan) plan = pw_closure_trial(config, PW_RESOLVE_IGNORING_YANKS, index, lists);
    GPtrArray *breakages = g_ptr_array_new_with_free_func(free_breakage);
    for (unsigned i = 0; i < lists->len; i++) {
        const PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, i);
        if (pw_target_set_any(outcome->wanted) &&
            pw_target_set_equal(outcome->lacking, outcome->wanted))
            add_breakage(breakages, entries->pdata[i], outcome);
    }
    return breakages;
}
