#include "resolve/exact_pins.h"

typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    const PwInstaller *installer;
    bool follows_dependencies;
    PwSolution *solution;
} Picker;

static bool are_all_exact(const GPtrArray *pins)
{
    PW_FOREACH(const PwPin, pin, pins)
        if (!pw_specifier_exact(pin->requirement->specifier))
            return false;
    return true;
}

static bool needs_anything(PwTargetEval *eval, const PwCandidate *candidate, const char *extra)
{
    PW_FOREACH(const PwRequirement, requirement, candidate->file->metadata->requires)
        if (pw_target_eval_requirement(eval, requirement, extra) != PW_MARKER_FALSE)
            return true;
    return false;
}

/* False if the release needs something, by itself or for one of the extras. */
static bool follow_extras(PwTargetEval *eval, PwPick *pick)
{
    if (needs_anything(eval, pick->candidate, ""))
        return false;
    for (char **extra = pick->pin->requirement->extras; *extra; extra++) {
        if (needs_anything(eval, pick->candidate, *extra))
            return false;
        g_ptr_array_add(pick->extras, *extra);
    }
    return true;
}

static bool pick_release(const Picker *picker, const PwPin *pin)
{
    PwChooser *chooser = picker->chooser;
    PwDependency *root = pw_dependency_for_pin(pin, false);
    g_ptr_array_add(picker->solution->roots, root);
    if (pw_solution_pick(picker->solution, root))
        return false;
    g_autoptr(GPtrArray) dependencies =
        pw_chooser_constraints(chooser, picker->constraints, pin->requirement->project);
    g_ptr_array_add(dependencies, pw_dependency_ref(root));
    g_auto(PwChoices) choices = {0};
    if (pw_chooser_choose(chooser, dependencies, &choices) != PW_READY || !choices.candidates->len)
        return false;
    g_autoptr(GPtrArray) release = pw_candidates_release_at(choices.candidates, 0);
    if (pw_candidates_prepare_release(chooser->known, release) != PW_READY)
        return false;
    const PwCandidate *chosen = pw_installer_file(picker->installer, chooser->eval, release);
    if (pw_candidate_origin(chosen) == PW_ORIGIN_ALIAS)
        return false;
    PwPick *pick = pw_solution_add_pick(picker->solution, chosen, release);
    pick->pin = pin;
    pick->is_pinned_exactly = true;
    pick->any_version = false;
    return !picker->follows_dependencies || follow_extras(chooser->eval, pick);
}

PwSolution *pw_exact_pins_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints,
                                const PwInstaller *installer)
{
    if (!are_all_exact(pins))
        return NULL;
    const PwResolveContext *context = chooser->known->context;
    unsigned misses = pw_context_misses(context);
    g_autoptr(PwSolution) solution = pw_solution_new();
    Picker picker = {chooser, constraints, installer,
                     pw_context_follows_dependencies(context, pins), solution};
    PW_FOREACH(const PwPin, pin, pins)
        if (!pick_release(&picker, pin) || pw_context_misses(context) != misses)
            return NULL;
    solution->status = PW_SOLVED;
    solution->toolkit = chooser->toolkit;
    return g_steal_pointer(&solution);
}
