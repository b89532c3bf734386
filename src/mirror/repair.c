#include "mirror/repair.h"

#include "mirror/planning.h"

/* What one repair fetches can lack something itself, on the targets that it was not fetched for. */
#define MOST_ROUNDS 20

/* A lock may override what a wheel requires, and nothing is chosen anew for it. */
static bool is_locked(const GPtrArray *lists, PwFile *file)
{
    PW_FOREACH(const PwPinList, list, lists)
        PW_FOREACH(const PwPin, pin, list->pins)
            if (pw_pin_locks(pin, file))
                return true;
    return false;
}

static PwPlanning *start_planning(PwFetcher *fetcher, PwCommit *commit)
{
    const PwProposal *proposal = commit->proposal;
    PwTargetSet all = pw_targets_all(commit->evidence->config->targets);
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    PW_FOREACH_VALUE(const PwBrokenWheel, broken, proposal->broken) {
        if (is_locked(commit->evidence->lists, broken->entry->file))
            continue;
        PwPin *pin = pw_pin_for_file(broken->entry->file, NULL);
        pin->excluded = pw_target_set_minus(all, broken->targets);
        pw_pin_lists_add_single(lists, pin);
    }
    PwPlanning *planning = pw_planning_for_commit(fetcher, commit, proposal->next, lists);
    planning->is_repair = true;
    planning->context.guiding_pins = commit->evidence->lists;
    planning->context.preferred = proposal->next;
    return planning;
}

/* Whether the index gained one of the plan's files. */
static bool take_plan(PwMirror *mirror, const PwPlanning *planning)
{
    PwProposal *proposal = planning->commit->proposal;
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(planning->plan->files, proposal->next);
    unsigned problems = proposal->problems->len;
    pw_proposal_add_plan(proposal, planning->plan);
    if (fresh->len || proposal->problems->len > problems)
        pw_commit_judge(mirror, planning->commit);
    PW_FOREACH(PwEntry, entry, fresh)
        if (pw_index_find(proposal->next, entry->name))
            return true;
    return false;
}

bool pw_repair_broken_wheels(PwFetcher *fetcher, GError **error)
{
    PwMirror *mirror = fetcher->mirror;
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    PW_FOREACH(PwCommit, commit, mirror->commits)
        if (commit->proposal->kind == PW_PROPOSAL_SYNC) {
            pw_commit_judge(mirror, commit);
            g_ptr_array_add(commits, commit);
        }

    for (unsigned round = 0; commits->len && round < MOST_ROUNDS; round++) {
        g_autoptr(GPtrArray) plannings =
            g_ptr_array_new_with_free_func((GDestroyNotify)pw_planning_free);
        PW_FOREACH(PwCommit, commit, commits)
            if (commit->proposal->broken->len)
                g_ptr_array_add(plannings, start_planning(fetcher, commit));
        if (!pw_planning_run(fetcher, plannings, error))
            return false;
        g_ptr_array_set_size(commits, 0);
        PW_FOREACH(const PwPlanning, planning, plannings)
            if (take_plan(mirror, planning))
                g_ptr_array_add(commits, planning->commit);
    }
    return true;
}
