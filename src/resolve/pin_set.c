#include "resolve/pin_set.h"

#include "resolve/solver.h"
#include "resolve/toolkit.h"

/* A wheel that needs other things than the one that was followed in its place. */
typedef struct {
    PwFile *file;
    const PwPick *pick;
    const PwPin *pin; /* of the set */
} Sibling;

/* An installer that is to have a search. */
typedef struct {
    PwInstaller installer;
    const PwSolution *solution; /* NULL until then */
    unsigned left_out;          /* how many wheels were left out by then */
} InstallerSearch;

typedef struct {
    const PwPinSetSolver *solver;
    const GPtrArray *pins;
    PwVariants found;
    GArray *searches, *siblings;
    GHashTable *followed; /* PwFile whose own requirements have had a search */
    bool uv_differs;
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
    if (solution->status != PW_UNSOLVED_CONFLICT || !solution->had_conditional_left ||
        !has_upstream(solver))
        return solution;
    const PwSolution *of_uv = solve_as(solver, pins, &(PwInstaller){.is_uv = true});
    return of_uv->status == PW_UNSOLVED_CONFLICT ? solution : of_uv;
}

bool pw_pin_set_has_two_versions(const GPtrArray *pins)
{
    g_autoptr(GHashTable) versions = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwPin, pin, pins) {
        const PwVersion *exact = pw_specifier_exact(pin->requirement->specifier);
        const PwVersion *other = g_hash_table_lookup(versions, pin->requirement->project);
        if (exact && other && pw_version_compare_public(other, exact) != 0)
            return true;
        if (exact)
            g_hash_table_insert(versions, pin->requirement->project, (void *)exact);
    }
    return false;
}

bool pw_pin_set_only_waits(const PwPinSetSolver *solver, const GPtrArray *pins)
{
    solver->chooser->toolkit = solver->toolkit;
    g_autoptr(GPtrArray) root = pw_dependency_array_new();
    PW_FOREACH(const PwPin, pin, pins) {
        g_ptr_array_set_size(root, 0);
        g_ptr_array_add(root, pw_dependency_for_pin(pin, false));
        g_auto(PwChoices) choices = {0};
        PwReadiness readiness = pw_chooser_choose(solver->chooser, root, &choices);
        if (readiness == PW_READY && pw_specifier_exact(pin->requirement->specifier))
            readiness = pw_chooser_prepare_best(solver->chooser, &choices);
        if (readiness != PW_PENDING)
            return false;
    }
    return true;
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
    PW_FOREACH_VALUE(const InstallerSearch, known, variants->searches)
        if (known->installer.is_uv == installer.is_uv &&
            known->installer.system == installer.system &&
            known->installer.takes_best_wheel == installer.takes_best_wheel)
            return;
    g_array_append_val(variants->searches, ((InstallerSearch){.installer = installer}));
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

/* `pin` is what led to the solution, or NULL if it is one for the whole set. */
static void look_through(Variants *variants, const PwSolution *solution, const PwPin *pin)
{
    g_autoptr(GPtrArray) uneven = g_ptr_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);) {
        variants->uv_differs |= pick->candidate->yanked && !pick->is_pinned_exactly;
        if (pw_pick_has_unlike_wheels(pick) && !pw_pins_are_locked(variants->pins))
            g_ptr_array_add(uneven, pick);
    }
    g_ptr_array_sort(uneven, compare_picks);
    PW_FOREACH(const PwPick, pick, uneven) {
        g_hash_table_add(variants->followed, (void *)pick->candidate->file);
        add_machines(variants, pick);
        PW_FOREACH(const PwCandidate, sibling, pick->release)
            if (is_unlike(pick, sibling))
                g_array_append_val(variants->siblings,
                                   ((Sibling){sibling->file, pick, pin ? pin : pick->pin}));
    }
}

/* A wheel that no machine prefers can still be asked for by its hash, so it must install too. */
static void follow_sibling(Variants *variants, Sibling sibling)
{
    const PwPinSetSolver *solver = variants->solver;
    PwFile *file = sibling.file;
    g_autoptr(GString) extras = g_string_new(NULL);
    PW_FOREACH(const char, extra, sibling.pick->extras)
        g_string_append_printf(extras, "%s%s", extras->len ? "," : "", extra);
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    g_ptr_array_add(pins, pw_pin_for_file(file, extras->len ? extras->str : NULL));
    g_ptr_array_extend(solver->file_pins, pins, NULL, NULL);
    PwPinSetSolver alone = *solver;
    alone.toolkit = pw_pin_set_toolkit(variants->pins, solver->toolkit);
    const PwSolution *solution = pw_pin_set_solve(&alone, pins);
    if (solution->status == PW_SOLVED) {
        g_array_append_val(variants->found.siblings, ((PwSiblingSolution){solution, sibling.pin}));
        look_through(variants, solution, sibling.pin);
    } else if (solution->status != PW_UNSOLVED_PENDING) {
        PwCandidates *known = solver->chooser->known;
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
    for (unsigned i = 0; i < variants->searches->len; i++) {
        PwInstaller installer = g_array_index(variants->searches, InstallerSearch, i).installer;
        installer.is_uv = true;
        add_installer(variants, installer);
    }
}

static bool has_failed(const InstallerSearch *search)
{
    return search->solution->status != PW_SOLVED && search->solution->status != PW_UNSOLVED_PENDING;
}

/* One that has had no search, or that failed when the index still had a wheel that it now lacks. */
static InstallerSearch *next_search(Variants *variants)
{
    if (variants->uv_differs)
        add_uv(variants);
    PW_FOREACH_VALUE(InstallerSearch, search, variants->searches)
        if (!search->solution || (has_failed(search) && search->installer.takes_best_wheel &&
                                  search->left_out < g_hash_table_size(variants->solver->left_out)))
            return search;
    return NULL;
}

static void run_installer_search(Variants *variants, InstallerSearch *search)
{
    PwInstaller installer = search->installer;
    installer.is_uv |= variants->solver->chooser->known->context->mode == PW_RESOLVE_AS_UV;
    installer.left_out = variants->solver->left_out;
    const PwSolution *solution = solve_as(variants->solver, variants->pins, &installer);
    search->solution = solution;
    search->left_out = g_hash_table_size(installer.left_out);
    variants->uv_differs |=
        solution->status == PW_UNSOLVED_CONFLICT && solution->had_conditional_left;
    if (solution->status == PW_SOLVED) {
        g_ptr_array_add(variants->found.solutions, (void *)solution);
        look_through(variants, solution, NULL);
    }
}

void pw_variants_clear(PwVariants *variants)
{
    g_ptr_array_unref(variants->solutions);
    g_array_unref(variants->siblings);
}

PwVariants pw_pin_set_variants(const PwPinSetSolver *solver, const GPtrArray *pins,
                               const PwSolution *solution)
{
    g_autoptr(GArray) searches = g_array_new(false, false, sizeof(InstallerSearch));
    g_autoptr(GArray) siblings = g_array_new(false, false, sizeof(Sibling));
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    PwVariants found = {.solutions = g_ptr_array_new(),
                        .siblings = g_array_new(false, false, sizeof(PwSiblingSolution))};
    Variants variants = {solver, pins, found, searches, siblings, followed, false};
    g_ptr_array_add(found.solutions, (void *)solution);
    look_through(&variants, solution, NULL);
    for (unsigned next = 0; next_search(&variants) || next < siblings->len;) {
        for (InstallerSearch *search; (search = next_search(&variants));)
            run_installer_search(&variants, search);
        for (; next < siblings->len; next++)
            if (g_hash_table_add(followed, (void *)g_array_index(siblings, Sibling, next).file))
                follow_sibling(&variants, g_array_index(siblings, Sibling, next));
    }
    PW_FOREACH_VALUE(const InstallerSearch, search, searches) {
        found.fails_for_some |= has_failed(search);
        if (has_failed(search) && !search->installer.is_uv &&
            search->installer.system == PW_NEWEST_SYSTEM)
            found.conflict = search->solution;
    }
    return found;
}
