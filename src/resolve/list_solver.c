#include "resolve/list_solver.h"

#include "resolve/explain.h"
#include "resolve/pin_set.h"

/* One pin on the target in hand. */
typedef struct {
    PwPinResult *result;
    bool is_solvable; /* it installs together with some others, and so by itself too */
    bool is_met;
    /* For one of several versions of a project: why it does not go with the list's other pins. */
    const PwSolution *conflict;
} PinState;

PW_DEFINE_ARRAY(PinStates, pin_states, PinState, g_free)

/* A set of pins that has had its search. */
typedef struct {
    const PwSolution *solution;
    bool is_accepted;
    const PwSolution *conflict; /* among the wheels that an installer prefers, or NULL */
} Attempt;

typedef struct {
    PwPinSetSolver solver;
    GHashTable *attempts; /* GBytes with the addresses of PinState, to an Attempt */
    PwListResult *result;
} Pass;

static const PwPin *pin_of(const PinState *state)
{
    return state->result->pin;
}

static GPtrArray *pins_of(const PinStates *states)
{
    GPtrArray *pins = g_ptr_array_sized_new(states->len);
    PW_FOREACH(const PinState, state, states)
        g_ptr_array_add(pins, (void *)pin_of(state));
    return pins;
}

static PinStates *just(PinState *state)
{
    PinStates *states = pin_states_borrowing();
    pin_states_append(states, state);
    return states;
}

/* The first half for 0, and the second for 1. */
static PinStates *half_of(const PinStates *states, unsigned which)
{
    PinStates *half = pin_states_borrowing();
    for (unsigned i = which * states->len / 2; i < (which + 1) * states->len / 2; i++)
        pin_states_append(half, states->pdata[i]);
    return half;
}

static int compare_lines(const void *left, const void *right)
{
    const PwPinResult *a = (*(PinState *const *)left)->result;
    const PwPinResult *b = (*(PinState *const *)right)->result;
    return (a > b) - (a < b);
}

/* In the order of the list, since an earlier pin gets its newest release first. */
static PinStates *joined(const PinStates *a, const PinStates *b)
{
    PinStates *both = pin_states_borrowing();
    g_ptr_array_extend(&both->untyped, (GPtrArray *)&a->untyped, NULL, NULL);
    g_ptr_array_extend(&both->untyped, (GPtrArray *)&b->untyped, NULL, NULL);
    g_ptr_array_sort(&both->untyped, compare_lines);
    return both;
}

static Attempt *attempt(Pass *pass, const PinStates *states)
{
    g_autoptr(GBytes) key = g_bytes_new(states->pdata, states->len * sizeof(void *));
    Attempt *known = g_hash_table_lookup(pass->attempts, key);
    if (known)
        return known;
    g_autoptr(GPtrArray) pins = pins_of(states);
    known = g_new(Attempt, 1);
    *known = (Attempt){.solution = pw_pin_set_solve(&pass->solver, pins)};
    g_hash_table_insert(pass->attempts, g_steal_pointer(&key), known);
    return known;
}

static const PwSolution *solve_alone(Pass *pass, PinState *state)
{
    g_autoptr(PinStates) states = just(state);
    return attempt(pass, states)->solution;
}

static bool is_settled(const PwSolution *solution)
{
    return solution->status == PW_SOLVED || solution->status == PW_UNSOLVED_PENDING;
}

/* Such a release may owe its place to another pin, and be refused without that one. */
static bool is_yanked_or_fallback(const PwPick *pick)
{
    return pick->candidate->yanked || pick->stands_in;
}

static bool may_differ_alone(const PwPick *pick)
{
    return is_yanked_or_fallback(pick) || pw_pick_has_unlike_wheels(pick);
}

static bool any_pick(const PwSolution *solution, bool (*test)(const PwPick *))
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        if (test(pick))
            return true;
    return false;
}

static bool reaches(const PwSolution *solution, const PwDependency *root,
                    bool (*test)(const PwPick *))
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) dependencies = pw_solution_reach(solution, root, seen);
    PW_FOREACH(const PwDependency, dependency, dependencies)
        if (test(pw_solution_pick(solution, dependency)))
            return true;
    return false;
}

static void add_siblings(const PinStates *states, const GArray *siblings)
{
    if (!siblings->len)
        return;
    g_autoptr(GHashTable) results = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PinState, state, states)
        g_hash_table_insert(results, (void *)pin_of(state), state->result);
    PW_FOREACH_VALUE(const PwSiblingSolution, sibling, siblings) {
        PwPinResult *result = g_hash_table_lookup(results, sibling->pin);
        if (!result->siblings)
            result->siblings = g_ptr_array_new();
        g_ptr_array_add(result->siblings, (void *)sibling->solution);
    }
}

static void accept_alone(Pass *pass, PinState *state);

/* Solves the pins together, and if that works gives each its part of every solution. */
static const PwSolution *accept(Pass *pass, const PinStates *states)
{
    Attempt *joint = attempt(pass, states);
    if (joint->solution->status != PW_SOLVED || joint->is_accepted)
        return joint->solution;
    joint->is_accepted = true;
    g_autoptr(GPtrArray) pins = pins_of(states);
    g_auto(PwVariants) variants = pw_pin_set_variants(&pass->solver, pins, joint->solution);
    add_siblings(states, variants.siblings);
    joint->conflict = states->len > 1 ? variants.conflict : NULL;
    /* Whoever cannot install the pins together may still install one. */
    bool (*is_doubtful)(const PwPick *) =
        variants.fails_for_some ? may_differ_alone : is_yanked_or_fallback;
    PW_FOREACH(const PwSolution, solution, variants.solutions) {
        bool has_doubts = states->len > 1 && any_pick(solution, is_doubtful);
        for (unsigned i = 0; i < states->len; i++) {
            PinState *state = states->pdata[i];
            PwPinSolution one = {solution, g_ptr_array_index(solution->roots, i)};
            g_array_append_val(state->result->solutions, one);
            state->is_met = true;
            if (has_doubts && reaches(solution, one.root, is_doubtful))
                accept_alone(pass, state);
        }
    }
    return joint->solution;
}

static void accept_alone(Pass *pass, PinState *state)
{
    g_autoptr(PinStates) states = just(state);
    accept(pass, states);
}

/* PinStates for each project, under whatever name it is pinned, in the order of the list. */
static GPtrArray *group_by_family(const Pass *pass, const PinStates *states)
{
    GPtrArray *families = g_ptr_array_new_with_free_func((GDestroyNotify)pin_states_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(PinState, state, states) {
        g_autofree char *name =
            pw_chooser_family(pass->solver.chooser, pin_of(state)->requirement->project);
        PinStates *family = g_hash_table_lookup(by_name, name);
        if (!family) {
            family = pin_states_borrowing();
            g_ptr_array_add(families, family);
            g_hash_table_insert(by_name, g_steal_pointer(&name), family);
        }
        pin_states_append(family, state);
    }
    return families;
}

/* PinStates with the first pin of each of `families`, then with the second, and so on. */
static GPtrArray *make_layers(const GPtrArray *families)
{
    GPtrArray *layers = g_ptr_array_new_with_free_func((GDestroyNotify)pin_states_unref);
    PW_FOREACH(const PinStates, family, families)
        for (unsigned i = 0; i < family->len; i++) {
            if (i == layers->len)
                g_ptr_array_add(layers, pin_states_borrowing());
            pin_states_append(g_ptr_array_index(layers, i), family->pdata[i]);
        }
    PW_FOREACH(PinStates, layer, layers)
        g_ptr_array_sort(&layer->untyped, compare_lines);
    return layers;
}

/* Halves the pins until the parts install, so that one bad pin in a long lock file does not cost a
 * search for each of the others. False while the catalogue has wants. */
static bool find_solvable(Pass *pass, const PinStates *states)
{
    const PwSolution *solution = attempt(pass, states)->solution;
    if (states->len == 1 || (is_settled(solution) && !any_pick(solution, is_yanked_or_fallback))) {
        PW_FOREACH(PinState, state, states)
            state->is_solvable = solution->status == PW_SOLVED;
        return solution->status != PW_UNSOLVED_PENDING;
    }
    g_autoptr(PinStates) first = half_of(states, 0);
    g_autoptr(PinStates) second = half_of(states, 1);
    bool is_final = find_solvable(pass, first);
    return find_solvable(pass, second) && is_final;
}

/* Those that install by themselves; NULL while the catalogue has wants. */
static PinStates *those_that_install(Pass *pass, const PinStates *states)
{
    g_autoptr(GPtrArray) families = group_by_family(pass, states);
    g_autoptr(GPtrArray) layers = make_layers(families);
    bool is_final = true;
    PW_FOREACH(const PinStates, layer, layers)
        is_final &= find_solvable(pass, layer);
    PinStates *solvable = is_final ? pin_states_borrowing() : NULL;
    PW_FOREACH(PinState, state, states)
        if (solvable && state->is_solvable)
            pin_states_append(solvable, state);
    return solvable;
}

/* Whether one release can meet all these pins of one project. */
static bool are_compatible(Pass *pass, const PinStates *family)
{
    if (family->len == 1)
        return true;
    g_autoptr(GPtrArray) dependencies = pw_dependency_array_new();
    PW_FOREACH(const PinState, state, family) {
        if (pin_of(state)->only)
            return false;
        g_ptr_array_add(dependencies, pw_dependency_for_pin(pin_of(state), false));
    }
    return pw_explain_has_candidates(pass->solver.chooser, dependencies);
}

/* `taken`, and as many of `others` as install with it. */
static PinStates *with_companions(Pass *pass, const PinStates *taken, const PinStates *others)
{
    g_autoptr(PinStates) all = joined(taken, others);
    if (is_settled(attempt(pass, all)->solution))
        return g_steal_pointer(&all);
    if (others->len < 2)
        return pin_states_ref(taken);
    g_autoptr(PinStates) first = half_of(others, 0);
    g_autoptr(PinStates) second = half_of(others, 1);
    g_autoptr(PinStates) more = with_companions(pass, taken, first);
    return with_companions(pass, more, second);
}

/* `versions` has one of the several versions of some projects. Each is to install with the `common`
 * pins, or with as many of them as it can, and if possible they all install together. */
static void accept_versions(Pass *pass, const PinStates *versions, const PinStates *common)
{
    g_autoptr(PinStates) all = joined(versions, common);
    const PwSolution *solution = accept(pass, all);
    if (is_settled(solution))
        return;
    if (versions->len == 1) {
        versions->pdata[0]->conflict = solution;
        g_autoptr(PinStates) most = with_companions(pass, versions, common);
        accept(pass, most);
        return;
    }
    for (unsigned which = 0; which < 2; which++) {
        g_autoptr(PinStates) half = half_of(versions, which);
        accept_versions(pass, half, common);
    }
}

static PwConflict *report_conflict(Pass *pass, const PwSolution *failed)
{
    PwConflict *conflict =
        pw_list_result_conflict(pass->result, failed, pass->solver.chooser->eval->alike);
    pw_conflict_blame(conflict, failed);
    return conflict;
}

/* Several versions of a project are a conflict only if none of them goes with the other pins.
 * False if there is such a project. */
static bool accept_families(Pass *pass, const GPtrArray *families, const PinStates *common)
{
    g_autoptr(GPtrArray) layers = make_layers(families);
    PW_FOREACH(const PinStates, layer, layers)
        accept_versions(pass, layer, common);
    bool are_accepted = true;
    PW_FOREACH(const PinStates, family, families) {
        bool all_conflict = true;
        PW_FOREACH(PinState, state, family) {
            all_conflict &= state->conflict != NULL;
            /* A pin that floats beside exact ones is there to bring the newest release. */
            if (!pw_specifier_exact(pin_of(state)->requirement->specifier))
                accept_alone(pass, state);
        }
        if (!all_conflict)
            continue;
        are_accepted = false;
        PwConflict *conflict = report_conflict(pass, family->pdata[0]->conflict);
        PW_FOREACH(const PinState, state, family)
            pw_conflict_blame(conflict, state->conflict);
    }
    return are_accepted;
}

/* Why the pins do not install together, as far as is known; or NULL. */
static const PwSolution *conflict_among(Pass *pass, const PinStates *states)
{
    const Attempt *joint = attempt(pass, states);
    return is_settled(joint->solution) ? joint->conflict : joint->solution;
}

/* Reports the conflict, and mirrors each of its pins by itself. Returns the others. A fault names
 * no pins, and then all go by themselves. */
static PinStates *split_off(Pass *pass, const PinStates *states, const PwSolution *failed)
{
    g_autoptr(GHashTable) involved = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PwPin, pin, failed->conflicting)
        g_hash_table_add(involved, pin);
    report_conflict(pass, failed);
    PinStates *others = pin_states_borrowing();
    PW_FOREACH(PinState, state, states)
        if (g_hash_table_size(involved) && !g_hash_table_contains(involved, pin_of(state)))
            pin_states_append(others, state);
        else
            accept_alone(pass, state);
    return others;
}

/* The pins that are left when each conflict has been split off. Conflicts among the wheels that
 * installers prefer show only if `accepts`. */
static PinStates *without_conflicts(Pass *pass, const PinStates *states, bool accepts)
{
    PinStates *rest = pin_states_ref(states);
    while (rest->len) {
        if (accepts)
            accept(pass, rest);
        const PwSolution *failed = conflict_among(pass, rest);
        if (!failed)
            break;
        g_autoptr(PinStates) all = rest;
        rest = split_off(pass, all, failed);
    }
    return rest;
}

static void accept_together(Pass *pass, const PinStates *states)
{
    pin_states_unref(without_conflicts(pass, states, true));
}

/* Tries all the pins together; then those that install at all, with one version of each project at
 * a time. */
static void solve_pins(Pass *pass, const PinStates *states)
{
    g_autoptr(GPtrArray) pins = pins_of(states);
    bool has_two_versions = pw_pin_set_has_two_versions(pins);
    if (has_two_versions && pw_pin_set_only_waits(&pass->solver, pins))
        return;
    if (!has_two_versions && is_settled(attempt(pass, states)->solution)) {
        accept_together(pass, states);
        return;
    }
    g_autoptr(PinStates) solvable = those_that_install(pass, states);
    if (!solvable)
        return;
    g_autoptr(GPtrArray) families = group_by_family(pass, solvable);
    g_autoptr(GPtrArray) several = g_ptr_array_new();
    g_autoptr(PinStates) single = pin_states_borrowing();
    PW_FOREACH(PinStates, family, families)
        if (are_compatible(pass, family))
            g_ptr_array_extend(&single->untyped, &family->untyped, NULL, NULL);
        else
            g_ptr_array_add(several, family);
    g_ptr_array_sort(&single->untyped, compare_lines);

    g_autoptr(PinStates) common = without_conflicts(pass, single, false);
    if (attempt(pass, common)->solution->status == PW_UNSOLVED_PENDING)
        return;
    if (!several->len || !accept_families(pass, several, common))
        accept_together(pass, common);
}

static bool applies(PwChooser *chooser, PwPinResult *result)
{
    const PwPin *pin = result->pin;
    if (pin->only)
        return !pw_target_eval_is_among(chooser->eval, pin->excluded) &&
               pw_target_eval_runs(chooser->eval, pin->only);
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

static void record(const PinState *state, const PwSolution *alone, PwTargetSet targets)
{
    PwPinResult *result = state->result;
    result->wanted = pw_target_set_union(result->wanted, targets);
    if (state->is_met)
        result->met = pw_target_set_union(result->met, targets);
    result->lacking = state->is_met ? pw_target_set_minus(result->lacking, targets)
                                    : pw_target_set_union(result->lacking, targets);
    if (alone && !is_settled(alone))
        pw_pin_failures_add(result->failures, alone->explanation,
                            alone->status == PW_UNSOLVED_FAULT, targets);
}

void pw_list_solve(PwListResult *result, PwChooser *chooser)
{
    g_autoptr(PinStates) states = pin_states_new();
    PW_FOREACH_VALUE(PwPinResult, pin, result->pins)
        if (applies(chooser, pin))
            pin_states_append(states, g_memdup2(&(PinState){.result = pin}, sizeof(PinState)));
    g_autoptr(GHashTable) attempts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    const PwPin *toolkit = pw_pin_set_toolkit(result->list->constraints, chooser->index_toolkit);
    Pass pass = {{.chooser = chooser,
                  .constraints = result->constraints,
                  .toolkit = pw_pin_set_toolkit(result->list->pins, toolkit),
                  .solutions = result->solutions,
                  .file_pins = result->file_pins,
                  .left_out = result->left_out},
                 attempts,
                 result};
    chooser->prereleases = result->list->prereleases;
    unsigned misses = pw_context_misses(chooser->known->context);
    solve_pins(&pass, states);
    if (pw_context_misses(chooser->known->context) != misses)
        return;

    PW_FOREACH(PinState, state, states)
        record(state, state->is_met ? NULL : solve_alone(&pass, state), chooser->eval->alike);
}
