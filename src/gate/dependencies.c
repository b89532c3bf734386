/* The checks for wheels that lose a dependency to the block list, or on their way to an index. */
#include "gate/check.h"

#include "resolve/closure.h"

static PwIndex *with_once_blocked(const PwCheck *check)
{
    PwIndex *whole = pw_index_copy(check->next);
    g_autoptr(PwEntryArray) earlier = pw_index_entries_not_in(check->evidence->once_blocked, whole);
    g_autoptr(PwEntryArray) gone = pw_index_entries_not_in(check->proposal->current, whole);
    PW_FOREACH(PwEntry, entry, earlier)
        if (!pw_index_find(whole, entry->name))
            pw_index_put(whole, entry);
    PW_FOREACH(PwEntry, entry, gone)
        if (pw_block_list_match_entry(check->evidence->blocked, entry))
            pw_index_put(whole, entry);
    return whole;
}

/* This error stands until the wheel is removed or gets what it needs. */
void pw_check_blocked_dependencies(const PwCheck *check)
{
    if (!g_hash_table_size(check->evidence->once_blocked->projects) &&
        pw_index_is_unchanged(check->next, check->proposal->current))
        return;
    g_autoptr(PwIndex) whole = with_once_blocked(check);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(check->config, whole, check->next);
    g_autoptr(GPtrArray) published = g_ptr_array_new();
    PW_FOREACH(PwBreakage, breakage, breakages)
        if (!pw_proposal_is_new(check->proposal, breakage->entry))
            g_ptr_array_add(published, breakage);
    pw_check_report_breakages(
        check, PW_PROBLEM_BLOCKED_DEPENDENCY, published,
        "does not install, because what it needs was blocked; remove or block it too");
}

/* No upstream is asked for what a promoted or returning wheel needs. */
void pw_check_copied_dependencies(const PwCheck *check)
{
    if (!pw_proposal_copies_files(check->proposal) || !check->fresh->len)
        return;
    g_autoptr(PwIndex) offered = with_once_blocked(check);
    g_autoptr(PwEntryArray) left_out = pw_index_entries_not_in(check->proposal->edited, offered);
    PW_FOREACH(PwEntry, entry, left_out)
        if (g_hash_table_contains(check->proposal->refused, entry->name->text))
            pw_index_put(offered, entry);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(check->config, offered, check->next);
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    PW_FOREACH(PwBreakage, breakage, breakages)
        if (pw_proposal_is_new(check->proposal, breakage->entry))
            g_ptr_array_add(fresh, breakage);
    pw_check_report_breakages(check, PW_PROBLEM_MISSING_DEPENDENCY, fresh,
                              "cannot be had without what is blocked or left out");
    if (fresh->len || !check->evidence->is_configured)
        return;

    /* The record of a block can be lost with the database, and a source may have no dependencies.
     */
    g_autoptr(GPtrArray) nowhere =
        pw_closure_installing_nowhere(check->config, check->next, check->fresh);
    pw_check_report_breakages(check, PW_PROBLEM_MISSING_DEPENDENCY, nowhere,
                              "would not install, and is left out");
}

/* A snapshot that comes back in part must not break a wheel that installs now. */
void pw_check_rollback_breaks_nothing(const PwCheck *check)
{
    const PwProposal *proposal = check->proposal;
    if (proposal->kind != PW_PROPOSAL_ROLLBACK ||
        (!g_hash_table_size(proposal->refused) &&
         !g_hash_table_size(check->evidence->once_blocked->projects)))
        return;
    g_autoptr(PwIndex) whole = with_once_blocked(check);
    g_autoptr(PwEntryArray) left_out = pw_index_entries_not_in(proposal->edited, check->next);
    PW_FOREACH(PwEntry, entry, left_out)
        pw_index_put(whole, entry);
    g_autoptr(GPtrArray) incomplete = pw_closure_breakages(check->config, whole, check->next);
    g_autoptr(GPtrArray) breakages =
        incomplete->len ? pw_closure_breakages(check->config, proposal->current, check->next)
                        : NULL;
    g_autoptr(GPtrArray) staying = g_ptr_array_new();
    PW_FOREACH(PwBreakage, breakage, breakages)
        if (!pw_proposal_is_new(proposal, breakage->entry))
            g_ptr_array_add(staying, breakage);
    pw_check_report_breakages(check, PW_PROBLEM_STILL_NEEDED, staying,
                              "installs now, and would not from what can be had of that snapshot");
    PW_FOREACH(PwProblem, problem, check->problems)
        problem->refuses = PW_REFUSES_ALL;
}
