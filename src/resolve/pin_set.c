#include "resolve/pin_set.h"

#include "resolve/solver.h"
#include "resolve/toolkit.h"

typedef struct {
    const PwPinSetSolver *solver;
    const GPtrArray *pins;
    PwVariants found;
    GArray *installers;   /* PwInstaller that are to have a search */
    GPtrArray *siblings;  /* PwFile that need other things than the file followed in their place */
    GHashTable *followed; /* PwFile whose own requirements have had a search */
    bool uv_differs, has_left_out;
} Variants;

const PwPin *pw_pin_set_toolkit(const GPtrArray *pins, const PwPin *otherwise)
{
    PW_FOREACH(const PwPin, pin, pins)
        if (g_str_equal(pin->requirement->project, PW_TOOLKIT_PROJECT))
            return pin;
    return otherwise;
}

/* With a NULL `installer`, as the context has it. */
static const PwSolution *solve_as(const PwPinSetSolver *solver, const GPtrArray *pins,
                                  const PwInstaller *installer)
{
    PwChooser *chooser = solver->chooser;
    chooser->toolkit = pw_pin_set_toolkit(pins, solver->toolkit);
    PwSolution *solution = installer ? pw_solve_as(chooser, pins, solver->constraints, *installer)
                                     : pw_solve(chooser, pins, solver->constraints);
    g_ptr_array_add(solver->solutions, solution);
    return solution;
}

static bool has_upstream(const PwPinSetSolver *solver)
{
    return pw_context_has_upstream(solver->chooser->known->context);
}

const PwSolution *pw_pin_set_solve(const PwPinSetSolver *solver, const GPtrArray *pins)
{
    const PwSolution *solution = solve_as(solver, pins, NULL);
    if (solution->status != PW_UNSOLVED_CONFLICT || !solution->passed_over || !has_upstream(solver))
        return solution;
    const PwSolution *of_uv = solve_as(solver, pins, &(PwInstaller){.is_uv = true});
    return of_uv->status == PW_UNSOLVED_CONFLICT ? solution : of_uv;
}

static bool is_unlike(const PwPick *pick, const PwCandidate *sibling)
{
    PwFile *file = sibling->file;
    return (pw_filename_is_wheel(file->name) || file->metadata->is_static) &&
           !pw_metadata_same_requirements(file->metadata, pick->candidate->file->metadata);
}

bool pw_pick_has_unlike_wheels(const PwPick *pick)
{
    PW_FOREACH(const PwCandidate, sibling, pick->release)
        if (is_unlike(pick, sibling))
            return true;
    return false;
}

static void add_installer(Variants *variants, PwInstaller installer)
{
    PW_FOREACH_VALUE(const PwInstaller, known, variants->installers)
        if (known->is_uv == installer.is_uv && known->system == installer.system &&
            known->takes_best_wheel == installer.takes_best_wheel)
            return;
    g_array_append_val(variants->installers, installer);
}

/* Each system at which another wheel of the release becomes usable is a kind of machine. */
static void add_machines(Variants *variants, const PwPick *pick)
{
    add_installer(variants, (PwInstaller){.takes_best_wheel = true, .system = PW_NEWEST_SYSTEM});
    PW_FOREACH(const PwCandidate, sibling, pick->release) {
        unsigned system = pw_installer_system_for(variants->solver->chooser->eval, sibling);
        if (system)
            add_installer(variants, (PwInstaller){.takes_best_wheel = true, .system = system - 1});
    }
}

static int compare_picks(const void *a, const void *b)
{
    return strcmp((*(PwPick *const *)a)->candidate->project,
                  (*(PwPick *const *)b)->candidate->project);
}

static void add_solution(Variants *variants, const PwSolution *solution)
{
    g_ptr_array_add(variants->found.solutions, (void *)solution);
    g_autoptr(GPtrArray) uneven = g_ptr_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);) {
        variants->uv_differs |= pick->candidate->yanked && !pick->is_pinned_exactly;
        if (pw_pick_has_unlike_wheels(pick))
            g_ptr_array_add(uneven, pick);
    }
    g_ptr_array_sort(uneven, compare_picks);
    PW_FOREACH(const PwPick, pick, uneven) {
        g_hash_table_add(variants->followed, (void *)pick->candidate->file);
        add_machines(variants, pick);
        PW_FOREACH(const PwCandidate, sibling, pick->release)
            if (is_unlike(pick, sibling))
                g_ptr_array_add(variants->siblings, (void *)sibling->file);
    }
}

/* A wheel that no machine prefers can still be asked for by its hash, so it must install too. */
static void follow_sibling(Variants *variants, PwFile *file)
{
    const PwPinSetSolver *solver = variants->solver;
    PwPin *pin = pw_pin_for_file(file, NULL);
    g_ptr_array_add(solver->file_pins, pin);
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    g_ptr_array_extend(pins, (GPtrArray *)variants->pins, NULL, NULL);
    g_ptr_array_add(pins, pin);
    const PwSolution *solution = pw_pin_set_solve(solver, pins);
    if (solution->status == PW_SOLVED) {
        add_solution(variants, solution);
    } else if (solution->status != PW_UNSOLVED_PENDING) {
        PwCandidates *known = solver->chooser->known;
        variants->has_left_out = true;
        g_hash_table_add(solver->left_out, (void *)file);
        pw_candidates_warn(
            known, PW_PROBLEM_WHEEL_LEFT_OUT, file->name->project,
            pw_candidates_text(known,
                               "%s is left out: it needs other things than the rest of "
                               "its release, and they cannot be had\n%s%s",
                               file->name->text, solution->explanation.headline,
                               solution->explanation.ends_in_targets ? " it" : ""));
    }
}

static void add_uv(Variants *variants)
{
    add_installer(variants, (PwInstaller){.is_uv = true});
    for (unsigned i = 0; i < variants->installers->len; i++) {
        PwInstaller installer = g_array_index(variants->installers, PwInstaller, i);
        installer.is_uv = true;
        add_installer(variants, installer);
    }
}

static void serve(Variants *variants, PwInstaller installer)
{
    installer.is_uv |= variants->solver->chooser->known->context->mode == PW_RESOLVE_AS_UV;
    const PwSolution *solution = solve_as(variants->solver, variants->pins, &installer);
    if (solution->status == PW_SOLVED)
        add_solution(variants, solution);
    variants->uv_differs |= solution->status == PW_UNSOLVED_CONFLICT && solution->passed_over;
    if (solution->status == PW_SOLVED || solution->status == PW_UNSOLVED_PENDING)
        return;
    variants->found.has_gaps = true;
    if (!installer.is_uv && installer.system == PW_NEWEST_SYSTEM)
        variants->found.conflict = solution;
}

PwVariants pw_pin_set_variants(const PwPinSetSolver *solver, const GPtrArray *pins,
                               const PwSolution *solution)
{
    g_autoptr(GArray) installers = g_array_new(false, false, sizeof(PwInstaller));
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    Variants variants = {.solver = solver,
                         .pins = pins,
                         .found.solutions = g_ptr_array_new(),
                         .installers = installers,
                         .siblings = siblings,
                         .followed = followed};
    add_solution(&variants, solution);
    for (unsigned served = 0, next_sibling = 0;;) {
        if (variants.uv_differs)
            add_uv(&variants);
        if (served < installers->len) {
            serve(&variants, g_array_index(installers, PwInstaller, served++));
        } else if (next_sibling < siblings->len) {
            void *file = g_ptr_array_index(siblings, next_sibling++);
            if (g_hash_table_add(followed, file))
                follow_sibling(&variants, file);
        } else {
            return variants.has_left_out ? (PwVariants){.solutions = variants.found.solutions}
                                         : variants.found;
        }
    }
}
