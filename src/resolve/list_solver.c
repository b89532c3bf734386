#include "resolve/list_solver.h"

#include "base/groups.h"
#include "resolve/solver.h"
#include "resolve/toolkit.h"

/* One pin on the target in hand. */
typedef struct {
    PwPinResult *result;
    const PwSolution *alone; /* NULL until it is solved by itself */
    bool is_solvable;        /* it installs together with some others, and so by itself too */
    bool is_met;
} PinState;

typedef struct {
    PwListResult *result;
    PwChooser *chooser;
    const PwPin *toolkit;
    GHashTable *followed; /* PwFile whose own requirements have had a search */
} Pass;

static void clear_pin(void *data)
{
    g_array_unref(((PwPinResult *)data)->solutions);
    g_array_unref(((PwPinResult *)data)->failures);
}

static GHashTable *group_by_project(const GPtrArray *pins)
{
    GHashTable *groups = pw_groups_new();
    PW_FOREACH(PwPin, pin, pins)
        pw_groups_add(groups, pin->requirement->project, pin);
    return groups;
}

PwListResult *pw_list_result_new(const PwPinList *list)
{
    PwListResult *result = g_new(PwListResult, 1);
    *result = (PwListResult){
        .list = list,
        .pins = g_array_sized_new(false, false, sizeof(PwPinResult), list->pins->len),
        .failures = g_array_new(false, false, sizeof(PwPinFailure)),
        .solutions = g_ptr_array_new_with_free_func((GDestroyNotify)pw_solution_free),
        .file_pins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free),
        .constraints = group_by_project(list->constraints),
        .left_out = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(result->pins, clear_pin);
    for (unsigned i = 0; i < list->pins->len; i++) {
        PwPinResult pin = {.pin = list->pins->pdata[i],
                           .solutions = g_array_new(false, false, sizeof(PwPinSolution)),
                           .failures = g_array_new(false, false, sizeof(PwPinFailure))};
        g_array_append_val(result->pins, pin);
    }
    return result;
}

void pw_list_result_free(PwListResult *result)
{
    g_array_unref(result->pins);
    g_array_unref(result->failures);
    g_ptr_array_unref(result->solutions);
    g_ptr_array_unref(result->file_pins);
    g_hash_table_unref(result->constraints);
    g_hash_table_unref(result->left_out);
    g_free(result);
}

void pw_pin_failures_add(GArray *failures, PwExplanation explanation, bool is_fault,
                         PwTargetSet targets)
{
    PW_FOREACH_VALUE(PwPinFailure, earlier, failures) {
        if (earlier->explanation.headline == explanation.headline &&
            earlier->explanation.details == explanation.details) {
            earlier->targets = pw_target_set_union(earlier->targets, targets);
            return;
        }
    }
    PwPinFailure failure = {explanation, is_fault, targets};
    g_array_append_val(failures, failure);
}

static const PwPin *find_toolkit_pin(const GPtrArray *pins, const PwPin *otherwise)
{
    PW_FOREACH(const PwPin, pin, pins)
        if (g_str_equal(pin->requirement->project, PW_TOOLKIT_PROJECT))
            return pin;
    return otherwise;
}

/* `also` is one more pin, or NULL. */
static const PwSolution *solve(Pass *pass, const GPtrArray *states, const PwPin *also)
{
    g_autoptr(GPtrArray) pins = g_ptr_array_sized_new(states->len + 1);
    PW_FOREACH(const PinState, state, states)
        g_ptr_array_add(pins, (void *)state->result->pin);
    if (also)
        g_ptr_array_add(pins, (void *)also);
    pass->chooser->toolkit = find_toolkit_pin(pins, pass->toolkit);
    PwSolution *solution = pw_solve(pass->chooser, pins, pass->result->constraints);
    g_ptr_array_add(pass->result->solutions, solution);
    return solution;
}

static GPtrArray *array_of(PinState *state)
{
    GPtrArray *states = g_ptr_array_new();
    g_ptr_array_add(states, state);
    return states;
}

static const PwSolution *solve_alone(Pass *pass, PinState *state)
{
    if (!state->alone) {
        g_autoptr(GPtrArray) states = array_of(state);
        state->alone = solve(pass, states, NULL);
    }
    return state->alone;
}

static void accept(Pass *pass, const GPtrArray *states, const PwSolution *solution);

/* Two files of one release can need different things, and an installer may pick either. */
static void follow_sibling(Pass *pass, const GPtrArray *states, PwFile *file)
{
    PwPin *pin = pw_pin_for_file(file, NULL);
    g_ptr_array_add(pass->result->file_pins, pin);
    const PwSolution *solution = solve(pass, states, pin);
    if (solution->status == PW_SOLVED) {
        accept(pass, states, solution);
    } else if (solution->status != PW_UNSOLVED_PENDING) {
        PwCandidates *known = pass->chooser->known;
        g_hash_table_add(pass->result->left_out, (void *)file);
        pw_candidates_warn(
            known, PW_PROBLEM_WHEEL_LEFT_OUT, file->name->project,
            pw_candidates_text(known,
                               "%s is left out: it needs other things than the rest of "
                               "its release, and they cannot be had\n%s%s",
                               file->name->text, solution->explanation.headline,
                               solution->explanation.ends_in_targets ? " it" : ""));
    }
}

static void accept(Pass *pass, const GPtrArray *states, const PwSolution *solution)
{
    for (unsigned i = 0; i < states->len; i++) {
        PinState *state = states->pdata[i];
        PwPinSolution one = {solution, solution->roots->pdata[i]};
        g_array_append_val(state->result->solutions, one);
        state->is_met = true;
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        for (unsigned i = 1; i < pick->release->len; i++) {
            PwFile *file = ((PwCandidate *)pick->release->pdata[i])->file;
            if ((pw_filename_is_wheel(file->name) || file->metadata->is_static) &&
                !pw_metadata_same_requirements(file->metadata, pick->candidate->file->metadata) &&
                g_hash_table_add(pass->followed, (void *)file))
                follow_sibling(pass, states, file);
        }
}

static void accept_alone(Pass *pass, PinState *state)
{
    g_autoptr(GPtrArray) states = array_of(state);
    g_hash_table_remove_all(pass->followed);
    if (solve_alone(pass, state)->status == PW_SOLVED)
        accept(pass, states, state->alone);
}

static bool has_yanked_pick(const PwSolution *solution)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        if (pick->candidate->yanked)
            return true;
    return false;
}

static bool reaches_yanked(const PwSolution *solution, const PwDependency *root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) dependencies = pw_solution_reach(solution, root, seen);
    for (unsigned i = 0; i < dependencies->len; i++)
        if (pw_solution_pick(solution, dependencies->pdata[i])->candidate->yanked)
            return true;
    return false;
}

static const PwSolution *accept_together(Pass *pass, const GPtrArray *states)
{
    const PwSolution *solution = solve(pass, states, NULL);
    if (states->len == 1)
        ((PinState *)states->pdata[0])->alone = solution;
    if (solution->status != PW_SOLVED)
        return solution;
    accept(pass, states, solution);
    /* One pin can admit a yanked release that another, installed by itself, would be refused. */
    bool has_yanked = states->len > 1 && has_yanked_pick(solution);
    for (unsigned i = 0; has_yanked && i < states->len; i++)
        if (reaches_yanked(solution, solution->roots->pdata[i]))
            accept_alone(pass, states->pdata[i]);
    return solution;
}

static bool is_settled(const PwSolution *solution)
{
    return solution->status == PW_SOLVED || solution->status == PW_UNSOLVED_PENDING;
}

static GPtrArray *those_pinned_once(const Pass *pass, const GPtrArray *states)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) repeated = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PinState, state, states) {
        const PwRequirement *requirement = state->result->pin->requirement;
        g_autofree char *family = pw_chooser_family(pass->chooser, requirement->project);
        PinState *first = g_hash_table_lookup(firsts, family);
        if (first) {
            g_hash_table_add(repeated, first);
            g_hash_table_add(repeated, state);
        } else {
            g_hash_table_insert(firsts, g_steal_pointer(&family), state);
        }
    }
    GPtrArray *once = g_ptr_array_new();
    for (unsigned i = 0; i < states->len; i++)
        if (!g_hash_table_contains(repeated, states->pdata[i]))
            g_ptr_array_add(once, states->pdata[i]);
    return once;
}

/* Halves `entries` until the parts install, so that one bad pin in a long lock file does not cost
 * a search for each of the others. False while the catalogue has wants. */
static bool find_solvable(Pass *pass, void **states, unsigned count, bool is_known_to_fail)
{
    if (count < 2)
        return true;
    g_autoptr(GPtrArray) part = g_ptr_array_sized_new(count);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(part, states[i]);
    const PwSolution *solution = is_known_to_fail ? NULL : solve(pass, part, NULL);
    if (solution && is_settled(solution) && !has_yanked_pick(solution)) {
        for (unsigned i = 0; i < count; i++)
            ((PinState *)states[i])->is_solvable = true;
        return solution->status == PW_SOLVED;
    }
    bool is_final = find_solvable(pass, states, count / 2, false);
    return find_solvable(pass, states + count / 2, count - count / 2, false) && is_final;
}

/* Those that install by themselves; NULL while the catalogue has wants. */
static GPtrArray *those_that_install(Pass *pass, const GPtrArray *states)
{
    g_autoptr(GPtrArray) once = those_pinned_once(pass, states);
    bool is_final = find_solvable(pass, once->pdata, once->len, once->len == states->len);
    g_autoptr(GPtrArray) solvable = g_ptr_array_new();
    PW_FOREACH(PinState, state, states) {
        PwSolveStatus status = state->is_solvable ? PW_SOLVED : solve_alone(pass, state)->status;
        is_final = is_final && status != PW_UNSOLVED_PENDING;
        if (status == PW_SOLVED)
            g_ptr_array_add(solvable, state);
    }
    return is_final ? g_steal_pointer(&solvable) : NULL;
}

/* Tries all the pins together; then those that install at all; then those whose project is pinned
 * once. What is left goes by itself. Returns the conflict that split them, or NULL. */
static const PwSolution *solve_pins(Pass *pass, const GPtrArray *states)
{
    const PwSolution *joint = accept_together(pass, states);
    if (is_settled(joint))
        return NULL;
    g_autoptr(GPtrArray) solvable = those_that_install(pass, states);
    if (!solvable)
        return NULL;
    if (solvable->len < states->len)
        joint = accept_together(pass, solvable);
    g_autoptr(GPtrArray) once = is_settled(joint) ? NULL : those_pinned_once(pass, solvable);
    if (once && once->len < solvable->len)
        joint = accept_together(pass, once);
    for (unsigned i = 0; i < solvable->len && joint->status != PW_UNSOLVED_PENDING; i++)
        if (!((PinState *)solvable->pdata[i])->is_met)
            accept_alone(pass, solvable->pdata[i]);
    return is_settled(joint) ? NULL : joint;
}

static bool applies(PwChooser *chooser, PwPinResult *result)
{
    const PwPin *pin = result->pin;
    if (pin->only)
        return pw_target_eval_tags_fit(chooser->eval, pin->only) &&
               !pw_target_eval_python_misfit(chooser->eval, pin->only);
    PwMarkerResult marker = pw_target_eval_marker(chooser->eval, pin->requirement->marker, "");
    if (marker == PW_MARKER_UNDEFINED) {
        PwExplanation explanation = {
            .code = PW_PROBLEM_BAD_PIN,
            .headline = pw_candidates_text(chooser->known, "the marker cannot be evaluated: %s",
                                           pw_marker_text(pin->requirement->marker)),
            .details = pw_candidates_text(chooser->known, "\n~= and === compare only versions")};
        pw_pin_failures_add(result->failures, explanation, true, PW_NO_TARGETS);
    }
    return marker == PW_MARKER_TRUE;
}

static void record(const PinState *state, PwTargetSet targets)
{
    PwPinResult *result = state->result;
    const PwSolution *alone = state->alone;
    result->wanted = pw_target_set_union(result->wanted, targets);
    if (state->is_met)
        result->met = pw_target_set_union(result->met, targets);
    result->lacking = state->is_met ? pw_target_set_minus(result->lacking, targets)
                                    : pw_target_set_union(result->lacking, targets);
    if (!state->is_met && alone && !is_settled(alone))
        pw_pin_failures_add(result->failures, alone->explanation,
                            alone->status == PW_UNSOLVED_FAULT, targets);
}

void pw_list_solve(PwListResult *result, PwChooser *chooser)
{
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < result->pins->len; i++) {
        PinState state = {.result = &g_array_index(result->pins, PwPinResult, i)};
        if (applies(chooser, state.result))
            g_ptr_array_add(states, g_memdup2(&state, sizeof state));
    }
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    const PwPin *toolkit = find_toolkit_pin(result->list->constraints, chooser->index_toolkit);
    Pass pass = {result, chooser, find_toolkit_pin(result->list->pins, toolkit), followed};
    chooser->prereleases = result->list->prereleases;
    const PwSolution *conflict = solve_pins(&pass, states);

    for (unsigned i = 0; i < states->len; i++)
        record(states->pdata[i], chooser->eval->alike);
    if (conflict)
        pw_pin_failures_add(result->failures, conflict->explanation,
                            conflict->status == PW_UNSOLVED_FAULT, chooser->eval->alike);
}
