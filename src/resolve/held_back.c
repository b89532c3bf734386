#include "resolve/held_back.h"

#include "base/groups.h"
#include "resolve/explain.h"
#include "resolve/solver.h"

typedef struct {
    unsigned solutions_seen;
    GArray *failures; /* PwPinFailure, or NULL */
} PinRecord;

struct PwHeldBack {
    const PwListResult *result;
    PinRecord *records; /* one for each pin */
};

typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    const PwSolution *solution;
    GHashTable *bounds; /* of that solution: project to a GPtrArray of the PwDependency on it */
} Check;

PwHeldBack *pw_held_back_new(const PwListResult *result)
{
    PwHeldBack *held = g_new(PwHeldBack, 1);
    *held = (PwHeldBack){result, g_new0(PinRecord, result->pins->len)};
    return held;
}

void pw_held_back_free(PwHeldBack *held)
{
    for (unsigned i = 0; i < held->result->pins->len; i++)
        g_clear_pointer(&held->records[i].failures, g_array_unref);
    g_free(held->records);
    g_free(held);
}

static void add_bounds(GHashTable *bounds, const GPtrArray *dependencies)
{
    PW_FOREACH(const PwDependency, dependency, dependencies)
        pw_groups_add(bounds, dependency->requirement->project, dependency);
}

static GHashTable *find_bounds(const PwSolution *solution)
{
    GHashTable *bounds = pw_groups_new();
    add_bounds(bounds, solution->roots);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        add_bounds(bounds, pick->dependencies);
    return bounds;
}

/* Whether another pin, or a constraint, rules the version out anyway. */
static bool is_out_of_bounds(Check *check, const PwPinSolution *solved, const PwVersion *version)
{
    const char *project = solved->root->requirement->project;
    g_autoptr(GPtrArray) constraints =
        pw_chooser_constraints(check->chooser, check->constraints, project);
    PW_FOREACH(const PwDependency, constraint, constraints)
        if (!pw_specifier_contains(constraint->requirement->specifier, version))
            return true;
    if (check->solution != solved->solution) {
        g_clear_pointer(&check->bounds, g_hash_table_unref);
        check->solution = solved->solution;
        check->bounds = find_bounds(solved->solution);
    }
    PW_FOREACH(const PwDependency, bound,
               (const GPtrArray *)g_hash_table_lookup(check->bounds, project))
        if (bound->pin != solved->root->pin &&
            !pw_specifier_contains(bound->requirement->specifier, version))
            return true;
    return false;
}

/* The version that the pin would get if every release had a wheel that installs; or NULL. */
static const PwVersion *find_best_match(PwChooser *chooser, const PwDependency *root,
                                        const PwCandidate *chosen)
{
    const PwProjectCandidates *all = chosen->real;
    if (!all && pw_candidates_of(chooser->known, chosen->project, &all) != PW_READY)
        return NULL;
    const PwCandidate *newest = all->candidates->pdata[all->candidates->len - 1];
    if (pw_version_compare(newest->version, chosen->version) == 0)
        return NULL;

    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_ptr_array_add(roots, (void *)root);
    g_auto(PwChoices) choices = {0};
    chooser->takes_any_file = true;
    PwReadiness readiness = pw_chooser_choose(chooser, roots, &choices);
    chooser->takes_any_file = false;
    return readiness == PW_READY && choices.candidates->len
               ? ((const PwCandidate *)choices.candidates->pdata[0])->version
               : NULL;
}

/* Why that version of the pin's project cannot be had even by itself; no headline if it can. */
static PwExplanation try_version(PwChooser *chooser, const PwPin *pin, const PwVersion *version)
{
    g_autofree char *extras = g_strjoinv(",", pin->requirement->extras);
    g_autofree char *text =
        g_strdup_printf("%s[%s]==%s", pin->requirement->project, extras, pw_version_text(version));
    g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, NULL);
    g_autoptr(PwPin) exact = pw_pin_new(requirement, pin->place);
    g_autoptr(PwSolution) solution = pw_solve_alone(chooser, exact);
    bool is_held =
        solution->status == PW_UNSOLVED_CONFLICT && !solution->explanation.is_about_python;
    return is_held ? solution->explanation : (PwExplanation){0};
}

static void check_pin(Check *check, const PwPinSolution *solved, PinRecord *record)
{
    PwChooser *chooser = check->chooser;
    const PwPin *pin = solved->root->pin;
    const PwCandidate *chosen = pw_solution_pick(solved->solution, solved->root)->candidate;
    chooser->toolkit = solved->solution->toolkit;
    const PwVersion *best = find_best_match(chooser, solved->root, chosen);
    if (!best || pw_version_compare(best, chosen->version) <= 0 ||
        is_out_of_bounds(check, solved, best))
        return;
    PwExplanation cause = try_version(chooser, pin, best);
    if (!cause.headline)
        return;

    PwExplanation explanation = {
        .headline = pw_candidates_text(chooser->known, "%s %s is passed over for %s\n%s",
                                       chosen->project, pw_version_text(best),
                                       pw_version_text(chosen->version), cause.headline),
        .details = cause.details,
        .ends_in_targets = cause.ends_in_targets};
    if (!record->failures)
        record->failures = g_array_new(false, false, sizeof(PwPinFailure));
    pw_pin_failures_add(record->failures, explanation, false, chooser->eval->alike);
}

void pw_held_back_check(PwHeldBack *held, PwChooser *chooser)
{
    Check check = {chooser, .constraints = held->result->constraints};
    PinRecord *record = held->records;
    PW_FOREACH_VALUE(const PwPinResult, result, held->result->pins) {
        const PwPin *pin = result->pin;
        bool has_choice = !pin->hashes && !pw_specifier_exact(pin->requirement->specifier);
        if (has_choice && result->solutions->len > record->solutions_seen)
            check_pin(&check,
                      &g_array_index(result->solutions, PwPinSolution, record->solutions_seen),
                      record);
        record->solutions_seen = result->solutions->len;
        record++;
    }
    g_clear_pointer(&check.bounds, g_hash_table_unref);
}

void pw_held_back_report(const PwHeldBack *held, const PwIndexConfig *config, PwProblems *problems)
{
    for (unsigned i = 0; i < held->result->pins->len; i++) {
        const PwPin *pin = g_array_index(held->result->pins, PwPinResult, i).pin;
        if (!held->records[i].failures)
            continue;
        PW_FOREACH_VALUE(const PwPinFailure, failure, held->records[i].failures) {
            g_autofree char *text =
                pw_explanation_text(&failure->explanation, config->targets, failure->targets);
            pw_problem_blame_pin(pw_problems_add(problems, PW_PROBLEM_HELD_BACK, config->name,
                                                 pin->requirement->project, "%s: %s", pin->place,
                                                 text),
                                 pin);
        }
    }
}
