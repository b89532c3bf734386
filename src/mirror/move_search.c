#include "mirror/move_search.h"

#include "mirror/move_objections.h"

/* Each conflict that a list has already multiplies its parts. */
#define MOST_PARTS 32

typedef struct {
    PwBaseline *baseline;
    GPtrArray *parts; /* views of its lists; see split_lists() */
} IndexState;

typedef struct {
    PwMoves *moves;
    GHashTable *states; /* PwMovedIndex to IndexState */
    PwProblems *faults;
    GError *failure; /* ends the search */
} Search;

static void free_state(void *data)
{
    IndexState *state = data;
    pw_baseline_free(state->baseline);
    g_ptr_array_unref(state->parts);
    g_free(state);
}

static IndexState *state_of(Search *search, const PwMovedIndex *index)
{
    IndexState *state = g_hash_table_lookup(search->states, index);
    if (state)
        return state;
    state = g_new(IndexState, 1);
    *state = (IndexState){pw_baseline_new(index), pw_list_views_new()};
    PW_FOREACH(const PwPinList, list, index->lists)
        pw_list_views_add(state->parts, list);
    g_hash_table_insert(search->states, (void *)index, state);
    return state;
}

static void note_fault(Search *search, const PwProblem *fault)
{
    PW_FOREACH(const PwProblem, known, search->faults)
        if (g_str_equal(known->message, fault->message))
            return;
    pw_problems_add_copy(search->faults, fault, fault->index);
}

/* One for each index in which a pin moves, or in which `only` does. None after a failure. */
static PwTrials *run_trials(Search *search, PwTrialKind kind, const PwMove *only)
{
    PwTrials *trials = pw_trials_new();
    g_autoptr(GPtrArray) plannings = g_ptr_array_new();
    PW_FOREACH(const PwMovedIndex, index, search->moves->indexes) {
        if (!index->before || (only && !g_ptr_array_find(only->indexes, index->config, NULL)))
            continue;
        g_autoptr(PwTrial) trial =
            pw_trial_new(search->moves, index, state_of(search, index)->parts, kind);
        if (trial->stand_ins->len) {
            g_ptr_array_add(plannings, trial->planning);
            pw_trials_append(trials, g_steal_pointer(&trial));
        }
    }
    if (search->failure || !pw_planning_run(search->moves->fetcher, plannings, &search->failure))
        g_ptr_array_set_size(&trials->untyped, 0);
    PW_FOREACH(const PwTrial, trial, trials)
        PW_FOREACH(const PwProblem, problem, trial->planning->plan->problems)
            if (pw_objections_is_fault(problem))
                note_fault(search, problem);
    return trials;
}

static void give_up(PwMove *move)
{
    move->skipped = move->newer->len;
}

static bool has_all(const PwPinList *list, const GPtrArray *pins)
{
    PW_FOREACH(const PwPin, pin, pins)
        if (!g_ptr_array_find(list->pins, pin, NULL) &&
            !g_ptr_array_find(list->constraints, pin, NULL))
            return false;
    return true;
}

/* A conflict that no move resolves would hide any that a move brings. So the list is tried in
 * parts, each without one of the pins in conflict. False if that cannot be done. */
static bool split_lists(IndexState *state, const PwProblem *conflict)
{
    g_autoptr(GPtrArray) parts = pw_list_views_new();
    bool is_split = false;
    PW_FOREACH(const PwPinList, list, state->parts) {
        if (!conflict->pins || !has_all(list, conflict->pins)) {
            pw_list_views_add(parts, list);
            continue;
        }
        if (parts->len + conflict->pins->len > MOST_PARTS + state->parts->len)
            return false;
        PW_FOREACH(PwPin, pin, conflict->pins) {
            PwPinList *part = pw_list_views_add(parts, list);
            g_ptr_array_remove(part->pins, pin);
            g_ptr_array_remove(part->constraints, pin);
        }
        is_split = true;
    }
    if (!is_split || parts->len > MOST_PARTS)
        return false;
    g_ptr_array_unref(state->parts);
    state->parts = g_steal_pointer(&parts);
    return true;
}

static void handle_conflict(Search *search, const PwTrial *trial, const PwProblem *conflict)
{
    g_autoptr(PwMoveArray) blamed = pw_trial_blamed_moves(trial, conflict);
    g_autofree char *why = g_strconcat("the list has a conflict that no move resolves",
                                       strchr(conflict->message, '\n'), NULL);
    bool had_conflict = false;
    PW_FOREACH(const PwProblem, problem, trial->index->before->plan->problems)
        had_conflict |= problem->code == PW_PROBLEM_CONFLICT;
    PW_FOREACH(PwMove, move, blamed)
        if (had_conflict)
            pw_move_rule_out_all(move, PW_OBSTACLE_CONFLICT, why);
        else
            give_up(move);
    if (blamed->len || split_lists(state_of(search, trial->index), conflict))
        return;
    PW_FOREACH(const PwPin, pin, trial->stand_ins)
        pw_move_rule_out_all(pw_trial_move(trial, pin), PW_OBSTACLE_CONFLICT, why);
}

/* False if something in the trial has no solution even with ranges. The next one tries less. */
static bool is_solved(Search *search, const PwTrial *trial)
{
    const PwPlan *plan = trial->planning->plan;
    bool has_fault = false, has_failure = false;
    PW_FOREACH(const PwProblem, problem, plan->problems)
        has_fault |= pw_objections_is_fault(problem);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        PwMove *move = outcome->failed ? pw_trial_move(trial, outcome->pin) : NULL;
        if (!move)
            continue;
        g_autofree char *why = g_strconcat("it could not be checked\n", outcome->failure, NULL);
        if (has_fault)
            pw_move_rule_out_all(move, PW_OBSTACLE_PROBLEM, why);
        give_up(move);
        has_failure = true;
    }
    PW_FOREACH(const PwProblem, problem, has_failure ? NULL : plan->problems)
        if (problem->code == PW_PROBLEM_CONFLICT) {
            handle_conflict(search, trial, problem);
            return false;
        }
    return !has_failure;
}

/* Its position among the newer releases; past their end for the present one. */
static unsigned position_of(const PwMove *move, const PwVersion *version)
{
    unsigned position = move->skipped;
    while (position < move->newer->len &&
           (move->newer->pdata[position]->obstacle ||
            pw_version_compare_public(move->newer->pdata[position]->version, version) > 0))
        position++;
    return position;
}

/* A pin has one version for all targets and indexes. False if they chose differently; the pin is
 * then held to the oldest of their choices. */
static bool take_proposal(PwMove *move, const GPtrArray *outcomes)
{
    unsigned newest = G_MAXUINT, oldest = 0;
    PW_FOREACH(const PwOutcome, outcome, outcomes)
        PW_FOREACH(const PwPlanNode, root, outcome->roots)
            PW_FOREACH(const PwFilename, name, root->filenames) {
                unsigned position = position_of(move, name->version);
                newest = MIN(newest, position);
                oldest = MAX(oldest, position);
            }
    move->chosen =
        newest == oldest && oldest < move->newer->len ? move->newer->pdata[oldest] : NULL;
    if (newest >= oldest)
        return true;
    move->skipped = oldest;
    return false;
}

/* False if it has to be asked again. */
static bool propose(Search *search)
{
    g_autoptr(PwTrials) trials = run_trials(search, PW_TRY_RANGES, NULL);
    g_autoptr(GHashTable) outcomes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    PW_FOREACH(PwMove, move, search->moves->all)
        g_hash_table_insert(outcomes, move, g_ptr_array_new());
    PW_FOREACH(const PwTrial, trial, trials) {
        if (!is_solved(search, trial))
            return false;
        PW_FOREACH_VALUE(PwOutcome, outcome, trial->planning->plan->outcomes)
            if (pw_trial_move(trial, outcome->pin))
                g_ptr_array_add(g_hash_table_lookup(outcomes, pw_trial_move(trial, outcome->pin)),
                                outcome);
    }
    PW_FOREACH(PwMove, move, search->moves->all)
        if (!take_proposal(move, g_hash_table_lookup(outcomes, move)))
            return false;
    return true;
}

/* Whether the move causes the objection even when its pin is the only one in the list. */
static bool causes_alone(Search *search, const PwMovedIndex *index, const PwMove *move,
                         const PwObjection *objection)
{
    g_autoptr(GPtrArray) alone = pw_list_views_new();
    PW_FOREACH(const PwPinList, list, index->lists) {
        PwPinList *view = pw_list_views_add(alone, list);
        g_ptr_array_set_size(view->pins, 0);
        PW_FOREACH(PwPin, pin, list->pins)
            if (g_hash_table_lookup(search->moves->by_pin, pin) == move)
                g_ptr_array_add(view->pins, pin);
    }
    g_autoptr(PwTrial) trial = pw_trial_new(search->moves, index, alone, PW_TRY_CHOSEN);
    if (search->failure ||
        !pw_planning_run_one(search->moves->fetcher, trial->planning, &search->failure))
        return false;
    g_autoptr(PwObjections) found = pw_objections_find(state_of(search, index)->baseline, trial);
    PW_FOREACH(const PwObjection, other, found)
        if (g_str_equal(other->key, objection->key))
            return true;
    return false;
}

static void rule_out_causes(Search *search, const PwMovedIndex *index, const PwObjection *objection)
{
    const PwMoveArray *suspects = objection->suspects;
    bool has_culprit = false;
    PW_FOREACH(PwMove, move, suspects)
        if (suspects->len == 1 || causes_alone(search, index, move, objection)) {
            pw_newer_rule_out(move->chosen, objection->obstacle, "%s", objection->why);
            if (objection->is_fault)
                pw_move_rule_out_all(move, objection->obstacle, objection->why);
            has_culprit = true;
        }
    /* They bring it only together. The last one stays for now, and is tried again at the end. */
    if (!has_culprit)
        give_up(suspects->pdata[suspects->len - 1]);
}

/* False if the proposal had to be narrowed. */
static bool confirm(Search *search)
{
    g_autoptr(PwTrials) trials = run_trials(search, PW_TRY_CHOSEN, NULL);
    bool is_confirmed = true;
    PW_FOREACH(const PwTrial, trial, trials) {
        g_autoptr(PwObjections) objections =
            pw_objections_find(state_of(search, trial->index)->baseline, trial);
        PW_FOREACH(const PwObjection, objection, objections)
            rule_out_causes(search, trial->index, objection);
        is_confirmed &= objections->len == 0;
    }
    return is_confirmed;
}

/* Whether the choices as they are now have no objection. If they have one, `newer` gets it. */
static bool passes(Search *search, const PwMove *move, PwNewer *newer)
{
    g_autoptr(PwTrials) trials = run_trials(search, PW_TRY_CHOSEN, move);
    PW_FOREACH(const PwTrial, trial, trials) {
        g_autoptr(PwObjections) objections =
            pw_objections_find(state_of(search, trial->index)->baseline, trial);
        PW_FOREACH(const PwObjection, objection, objections)
            pw_newer_rule_out(newer, objection->obstacle, "%s", objection->why);
        if (objections->len)
            return false;
    }
    return true;
}

/* Moves the pin there, with those that repeat it, unless that brings an objection. */
static bool try_further(Search *search, const PwMove *move, PwNewer *newer)
{
    g_autoptr(PwMoveArray) group = pw_move_array_borrowing();
    PW_FOREACH(PwMove, other, search->moves->all) {
        if (other->group != move->group)
            continue;
        const PwNewer *its = pw_newer_array_find(other->newer, newer->version);
        if (!its || its->obstacle)
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "%s repeats the pin, and cannot follow",
                              other->pin->place);
        pw_move_array_append(group, other);
    }
    if (newer->obstacle)
        return false;
    g_autoptr(GPtrArray) former = g_ptr_array_new();
    PW_FOREACH(PwMove, other, group) {
        g_ptr_array_add(former, other->chosen);
        other->chosen = pw_newer_array_find(other->newer, newer->version);
    }
    bool is_kept = true;
    PW_FOREACH(const PwMove, other, group)
        is_kept = is_kept && passes(search, other, newer);
    for (unsigned i = 0; !is_kept && i < group->len; i++)
        group->pdata[i]->chosen = g_ptr_array_index(former, i);
    return is_kept;
}

/* Tries the newest release that the resolver passed over, which tells why it did. Those between
 * that one and the chosen one are not tried one by one. Each that gets an obstacle joins `passed`.
 * True if the pin has moved further after all. */
static bool explain_or_advance(Search *search, PwMove *move, PwNewerArray *passed)
{
    bool is_tried = false;
    PW_FOREACH(PwNewer, newer, move->newer) {
        if (newer == move->chosen)
            break;
        if (newer->obstacle)
            continue;
        if (!is_tried && try_further(search, move, newer))
            return true;
        is_tried = true;
        pw_newer_rule_out(newer, PW_OBSTACLE_CONFLICT,
                          "it does not install with the rest of the list on every target");
        pw_newer_array_append(passed, newer);
    }
    return false;
}

/* False if a pin has advanced, since what stood against the others may be gone with that. */
static bool explain_all(Search *search)
{
    g_autoptr(PwNewerArray) passed = pw_newer_array_borrowing();
    bool has_advanced = false;
    PW_FOREACH(PwMove, move, search->moves->all)
        has_advanced |= explain_or_advance(search, move, passed);
    PW_FOREACH(PwNewer, newer, has_advanced ? passed : NULL) {
        newer->obstacle = PW_OBSTACLE_NONE;
        g_clear_pointer(&newer->why, g_free);
    }
    return !has_advanced;
}

bool pw_moves_search(PwMoves *moves, PwProblems *faults, GError **error)
{
    g_autoptr(GHashTable) states = g_hash_table_new_full(NULL, NULL, NULL, free_state);
    Search search = {moves, states, .faults = faults};
    /* Each round that fails narrows a range or splits a list, so this ends. */
    while (!search.failure && !(propose(&search) && confirm(&search)))
        continue;
    while (!search.failure && !explain_all(&search))
        continue;
    return !search.failure || pw_fail_with(error, search.failure);
}
