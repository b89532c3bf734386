/* `remove` takes away nothing that a pin or a published wheel needs. */
#include "gate/check.h"

#include "base/text.h"
#include "resolve/closure.h"
#include "resolve/pinned.h"

static bool serves_as_well(const PwPlan *plan, const PwPlan *other)
{
    for (unsigned i = 0; i < plan->outcomes->len; i++)
        if (!pw_target_set_covers(g_array_index(other->outcomes, PwOutcome, i).lacking,
                                  g_array_index(plan->outcomes, PwOutcome, i).lacking))
            return false;
    return true;
}

/* No sync brings back an added wheel, so a pin needs one only if nothing else would do. */
static PwPlan *plan_pins(const PwCheck *check, const PwEntryArray *leaving)
{
    const PwEvidence *evidence = check->evidence;
    const PwIndex *current = check->proposal->current;
    g_autoptr(PwIndex) lasting = pw_index_copy(current);
    PW_FOREACH(PwEntry, entry, leaving)
        if (entry->origin == PW_ORIGIN_LOCAL)
            pw_index_drop(lasting, entry);
    g_autoptr(PwPlan) with =
        pw_pinned_protected(check->config, current, evidence->lists, evidence->reasons);
    g_autoptr(PwPlan) without =
        pw_pinned_protected(check->config, lasting, evidence->lists, evidence->reasons);
    bool does_without = serves_as_well(without, with) && !pw_pin_lists_have_errors(evidence->lists);
    return does_without ? g_steal_pointer(&without) : g_steal_pointer(&with);
}

static PwEntryArray *among_files(const PwEntryArray *entries, const PwPlan *plan)
{
    PwEntryArray *among = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_index_find(plan->files, entry->name))
            pw_entry_array_add(among, entry);
    return among;
}

static void report_pinned(const PwCheck *check, const PwEntryArray *leaving)
{
    const char *index = check->next->name;
    g_autoptr(PwPlan) plan = plan_pins(check, leaving);
    g_autoptr(PwEntryArray) needed = among_files(leaving, plan);
    PW_FOREACH(const PwReason, reason, plan->reasons) {
        if (!pw_entry_array_find_version(needed, reason->project, reason->version) ||
            pw_entry_array_find_version(needed, reason->parent_project, reason->parent_version))
            continue;
        if (reason->place)
            pw_problems_add(
                check->problems, PW_PROBLEM_STILL_NEEDED, index, reason->project,
                "%s: the pin %s needs %s %s\nchange the pin and sync first, or yank or block it",
                reason->place, reason->requirement, reason->project, reason->version);
        else
            pw_problems_add(check->problems, PW_PROBLEM_STILL_NEEDED, index, reason->project,
                            "%s %s needs %s, and a pin needs it in turn, so the next sync would "
                            "bring %s back\n`pinwheel why %s %s` shows the chain",
                            reason->parent_project, reason->parent_version, reason->requirement,
                            reason->version, index, reason->project);
    }
}

/* Says what the wheel gets now, where the resolver would say that the index lacks it. */
static void explain(const PwCheck *check, const PwIndex *before, const PwEntryArray *leaving,
                    PwBreakage *breakage)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    pw_pin_lists_add_single(lists, pw_pin_for_file(breakage->entry->file, NULL));
    g_autoptr(PwPlan) plan =
        pw_closure_plan(check->config, PW_RESOLVE_IGNORING_YANKS, before, lists, check->next);
    g_autoptr(PwEntryArray) needed = among_files(leaving, plan);
    g_autoptr(GString) why = g_string_new(NULL);
    PW_FOREACH(const PwReason, reason, plan->reasons)
        if (!why->len && reason->parent_project &&
            pw_entry_array_find_version(needed, reason->project, reason->version))
            g_string_printf(why, "%s %s needs %s, and gets %s %s\n", reason->parent_project,
                            reason->parent_version, reason->requirement, reason->project,
                            reason->version);
    g_string_append(why, "remove that wheel too, as --dependents does");
    pw_text_set(&breakage->why, why->str);
}

/* As if the index also had `more`. */
static void report_dependents(const PwCheck *check, const PwEntryArray *leaving,
                              const PwEntryArray *more)
{
    g_autoptr(PwIndex) before = pw_index_copy(check->proposal->current);
    g_autoptr(PwIndex) after = pw_index_copy(check->next);
    PW_FOREACH(PwEntry, entry, more) {
        pw_index_put(before, entry);
        pw_index_put(after, entry);
    }
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(check->config, before, after);
    g_autoptr(GPtrArray) published = g_ptr_array_new();
    const PwFilename *previous = NULL;
    PW_FOREACH(PwBreakage, breakage, breakages) {
        if (!pw_index_find(check->next, breakage->entry->name))
            continue;
        /* Only the first wheel of a release has its reason shown. */
        if (!previous || !pw_filename_same_release(previous, breakage->entry->name))
            explain(check, before, leaving, breakage);
        previous = breakage->entry->name;
        g_ptr_array_add(published, breakage);
    }
    pw_check_report_breakages(check, PW_PROBLEM_STILL_NEEDED, published,
                              "needs it, and has no other choice");
}

void pw_check_still_needed(const PwCheck *check)
{
    if (check->proposal->kind != PW_PROPOSAL_REMOVE)
        return;
    const PwIndex *current = check->proposal->current;
    g_autoptr(PwEntryArray) leaving = pw_index_entries_not_in(current, check->next);
    g_autoptr(PwEntryArray) blocked =
        pw_index_entries_not_in(check->evidence->once_blocked, current);
    report_pinned(check, leaving);
    if (!check->problems->len)
        report_dependents(check, leaving, NULL);
    /* A wheel that lacks something blocked still needs the rest. */
    if (!check->problems->len && blocked->len)
        report_dependents(check, leaving, blocked);
    PW_FOREACH(PwProblem, problem, check->problems)
        problem->refuses = PW_REFUSES_ALL;
}
