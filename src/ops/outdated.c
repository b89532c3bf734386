#include "ops/outdated.h"

#include "mirror/move_search.h"

void pw_outdated_clear(PwOutdated *outdated)
{
    g_clear_pointer(&outdated->drift, g_ptr_array_unref);
    g_clear_pointer(&outdated->updates, pw_updates_unref);
    g_clear_pointer(&outdated->moves, pw_moves_free);
    g_clear_pointer(&outdated->fetcher, pw_fetcher_free);
}

static void report_obstacles(PwMirror *mirror, const PwMovedIndex *index)
{
    PW_FOREACH(const PwPinList, list, index->lists)
        pw_problems_add_all(mirror->problems, list->problems, index->config->name);
    PW_FOREACH(const PwProblem, problem, index->before->plan->problems)
        if (problem->severity == PW_SEVERITY_ERROR || problem->code == PW_PROBLEM_HELD_BACK)
            pw_problems_add_copy(mirror->problems, problem, problem->index);
}

static bool find_updates(PwOutdated *outdated, const PwPlanning *planning, GError **error)
{
    PwUpdates *found = NULL;
    while (!(found = pw_outdated_find(&planning->context, planning->plan)))
        if (!pw_fetcher_fetch_wanted(outdated->fetcher, error))
            return false;
    g_ptr_array_extend_and_steal(&outdated->updates->untyped, &found->untyped);
    return true;
}

static bool is_or_has_sibling(const GPtrArray *indexes, const PwIndexConfig *config)
{
    PW_FOREACH(const PwIndexConfig, index, indexes)
        if (pw_index_is_sibling(index, config))
            return true;
    return false;
}

static void take_obstacles(const PwUpdate *update, const PwMove *move)
{
    PW_FOREACH(PwNewer, newer, move ? update->newer : NULL) {
        const PwNewer *judged = pw_newer_array_find(move->newer, newer->version);
        if (judged && judged->obstacle)
            pw_newer_rule_out(newer, judged->obstacle, "%s", judged->why);
    }
}

/* Siblings are looked at too, for the drift; their problems are not reported. Nor is a failure to
 * check a newer release, which stands beside that release. */
bool pw_outdated(PwMirror *mirror, const GPtrArray *indexes, PwOutdated *outdated, GError **error)
{
    outdated->updates = pw_updates_new();
    outdated->fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!outdated->fetcher)
        return false;
    PwMoves *moves = outdated->moves = pw_moves_new(outdated->fetcher, indexes, NULL);
    PW_FOREACH(PwMovedIndex, index, moves->indexes)
        index->is_planned |= is_or_has_sibling(indexes, index->config);
    g_autoptr(PwProblems) faults = pw_problems_new();
    if (!pw_moves_find_newer(moves, faults, error))
        return false;
    PW_FOREACH(const PwMovedIndex, index, moves->indexes) {
        if (!index->before)
            continue;
        if (!find_updates(outdated, index->before, error))
            return false;
        if (index->is_asked)
            report_obstacles(mirror, index);
    }
    outdated->drift = pw_outdated_drift(outdated->updates, indexes);
    if (!pw_moves_search(moves, faults, error))
        return false;
    PW_FOREACH(const PwUpdate, update, outdated->updates)
        take_obstacles(update, g_hash_table_lookup(moves->by_pin, update->pin));
    return true;
}
