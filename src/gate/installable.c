/* Every wheel that is not yanked installs from its index, with pip and with uv. */
#include "gate/check.h"

#include "base/text.h"
#include "gate/intended_targets.h"
#include "resolve/closure.h"
#include "resolve/explain.h"
#include "resolve/solver.h"
#include "resolve/sure_installs.h"

typedef struct {
    const PwCheck *check;
    PwChooser *uv, *pip;

    GHashTable *proven;          /* PwEntry to the PwTargetSet on which it is known to install */
    PwIntendedTargets *intended; /* NULL until a wheel fails */
} Trial;

/* What is wrong with the wheels of one release. */
typedef struct {
    PwTargetSet with_uv, with_pip;
    PwExplanation cause; /* the first */
    PwTargetSet cause_targets;
    PwEntryArray *wheels;
} Failure;

static void add_suspects(PwIndex *suspects, const PwEntryArray *entries)
{
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry) &&
            entry->file->metadata->requires->len)
            pw_index_put(suspects, entry);
}

/* A project's first final release hides its pre-releases from a dependency that names none. */
static bool may_hide_prereleases(const PwIndex *index, PwEntry *arrival)
{
    PW_FOREACH(PwEntry, entry,
               pw_version_is_prerelease(arrival->name->version)
                   ? NULL
                   : pw_index_project(index, arrival->name->project))
        if (pw_version_is_prerelease(entry->name->version))
            return true;
    return false;
}

/* The wheels that are new or were broken, and those that need what has left or has been yanked. */
static void find_changed(const PwCheck *check, PwIndex *suspects)
{
    const PwIndex *current = check->proposal->current;
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (problem->code == PW_PROBLEM_UNINSTALLABLE ||
            problem->code == PW_PROBLEM_BLOCKED_DEPENDENCY)
            add_suspects(suspects,
                         problem->subject ? pw_index_project(check->next, problem->subject) : NULL);
    if (pw_index_is_unchanged(check->next, current))
        return;

    add_suspects(suspects, check->fresh);
    g_autoptr(PwEntryArray) withdrawn = pw_entry_array_new();
    g_autoptr(PwEntryArray) unyanked = pw_entry_array_new();
    g_autoptr(PwEntryArray) entries = pw_index_entries(current);
    PW_FOREACH(PwEntry, entry, entries) {
        PwEntry *now = pw_index_find(check->next, entry->name);
        if (!now || !pw_entry_yanked(now) != !pw_entry_yanked(entry))
            pw_entry_array_add(withdrawn, entry);
        if (now && pw_entry_yanked(entry))
            pw_entry_array_add(unyanked, now);
    }
    /* Installers try one wheel of a release, so a new one can take the place of one that worked. */
    PW_FOREACH(PwEntry, entry, check->fresh)
        if (may_hide_prereleases(current, entry) || pw_index_find_release(current, entry->name))
            pw_entry_array_add(withdrawn, entry);
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(check->next, withdrawn);
    add_suspects(suspects, unyanked);
    add_suspects(suspects, dependents);
}

static PwIndex *find_suspects(const PwCheck *check)
{
    PwIndex *suspects = pw_index_new(check->next->name);
    g_autoptr(PwEntryArray) all = check->judges_all ? pw_index_entries(check->next) : NULL;
    if (all)
        add_suspects(suspects, all);
    else
        find_changed(check, suspects);
    return suspects;
}

/* Whether every installer would make the same choices for each release in it by itself. */
static bool is_plain(const PwSolution *solution)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        PW_FOREACH(const PwDependency, dependency, pick->dependencies)
            if (!pw_specifier_exact(dependency->requirement->specifier) &&
                pw_version_is_prerelease(
                    pw_solution_pick(solution, dependency)->candidate->version))
                return false;
    return true;
}

/* Each wheel of a solution installs too, which keeps a long chain from being solved link by link.
 */
static void note_proven(Trial *trial, const PwSolution *solution, PwTargetSet targets)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);) {
        PwTargetSet *set = g_hash_table_lookup(trial->proven, pick->candidate->entry);
        if (set)
            *set = pw_target_set_union(*set, targets);
        else
            g_hash_table_insert(trial->proven, (void *)pick->candidate->entry,
                                g_memdup2(&targets, sizeof targets));
    }
}

static void note_sure(Trial *trial, const PwIndex *suspects)
{
    g_autoptr(PwEntryArray) wheels = pw_index_entries(suspects);
    g_autoptr(GPtrArray) pins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free);
    PW_FOREACH(PwEntry, wheel, wheels)
        g_ptr_array_add(pins, pw_pin_for_file(wheel->file, NULL));
    g_autoptr(GHashTable) sure = pw_sure_installs(trial->uv->known->context, pins);
    PwTargetSet all = pw_targets_all(trial->check->config->targets);
    for (unsigned i = 0; i < pins->len; i++)
        if (g_hash_table_contains(sure, g_ptr_array_index(pins, i)))
            g_hash_table_insert(trial->proven, (void *)wheels->pdata[i],
                                g_memdup2(&all, sizeof all));
}

static PwTargetSet intended_for(Trial *trial, PwFile *file)
{
    if (!trial->intended)
        trial->intended = pw_intended_targets_new(trial->check);
    return pw_intended_targets_of(trial->intended, file);
}

/* Those of `targets` that the wheel runs on, is meant for, and does not install on. */
static PwTargetSet try_wheel(Trial *trial, PwChooser *chooser, PwEntry *wheel, PwTargetSet targets,
                             Failure *failure)
{
    PwTargetEval *eval = chooser->eval;
    PwTargetSet failing = PW_NO_TARGETS;
    g_autoptr(PwPin) pin = pw_target_set_any(targets) ? pw_pin_for_file(wheel->file, NULL) : NULL;
    PW_FOREACH_TARGET_GROUP(eval, targets, PW_LATEST_PATCH) {
        if (!pw_target_eval_runs(eval, wheel->file))
            continue;
        g_autoptr(PwSolution) solution = pw_solve_alone(chooser, pin);
        if (solution->status == PW_SOLVED) {
            if (chooser == trial->uv && is_plain(solution))
                note_proven(trial, solution, eval->alike);
            continue;
        }
        PwTargetSet group = pw_target_set_intersect(eval->alike, intended_for(trial, wheel->file));
        failing = pw_target_set_union(failing, group);
        if (pw_target_set_any(group) && !failure->cause.headline)
            failure->cause = solution->explanation;
        if (failure->cause.headline == solution->explanation.headline)
            failure->cause_targets = pw_target_set_union(failure->cause_targets, group);
    }
    return failing;
}

static PwTargetSet unproven(const Trial *trial, PwEntry *wheel)
{
    const PwTargetSet *proven = g_hash_table_lookup(trial->proven, wheel);
    return pw_target_set_minus(pw_targets_all(trial->check->config->targets),
                               proven ? *proven : PW_NO_TARGETS);
}

static void judge_wheel(Trial *trial, PwEntry *wheel, Failure *failure)
{
    const PwCheck *check = trial->check;
    PwTargetSet with_uv = try_wheel(trial, trial->uv, wheel, unproven(trial, wheel), failure);
    /* What uv installs without a doubtful choice is proven for pip too. */
    PwTargetSet with_pip = try_wheel(trial, trial->pip, wheel, unproven(trial, wheel), failure);
    PwBrokenWheel broken = {.targets = pw_target_set_union(with_uv, with_pip)};
    if (!pw_target_set_any(broken.targets))
        return;
    if (check->broken) {
        broken.entry = pw_entry_ref(wheel);
        g_array_append_val(check->broken, broken);
    }
    if (pw_check_has_blamed(check->proposal->open, PW_PROBLEM_BLOCKED_DEPENDENCY, wheel->name))
        return;
    failure->with_uv = pw_target_set_union(failure->with_uv, with_uv);
    failure->with_pip = pw_target_set_union(failure->with_pip, with_pip);
    pw_entry_array_append(failure->wheels, wheel);
}

static const char *advice(const PwCheck *check)
{
    if (check->config->frozen || check->next->hold)
        return "add what it lacks, yank it, or remove it";
    return check->proposal->kind == PW_PROPOSAL_SYNC
               ? "no sync has found what it lacks; yank it, or remove it"
               : "a sync fetches what it lacks, if upstream has that; else yank it, or remove it";
}

static void report(const PwCheck *check, const Failure *failure)
{
    const PwTargets *targets = check->config->targets;
    const PwFilename *name = failure->wheels->pdata[0]->name;
    PwTargetSet failing = pw_target_set_union(failure->with_uv, failure->with_pip);
    const char *installer = !pw_target_set_any(failure->with_pip)  ? " with uv"
                            : !pw_target_set_any(failure->with_uv) ? " with pip"
                                                                   : "";
    g_autofree char *release = pw_filename_release_text(name);
    g_autofree char *cause = pw_explanation_text(&failure->cause, targets, failure->cause_targets);
    g_autofree char *others =
        pw_targets_describe(targets, pw_target_set_minus(failing, failure->cause_targets));
    PwProblem *problem = pw_problems_add(
        check->problems, PW_PROBLEM_UNINSTALLABLE, check->next->name, name->project,
        "%s does not install from %s%s\n%s%s%s\n%s", release, check->next->name, installer, cause,
        *others ? "\nit also fails on " : "", others, advice(check));
    problem->targets = pw_targets_format(targets, failing);
    PW_FOREACH(PwEntry, wheel, failure->wheels)
        pw_problem_blame_file(problem, wheel->name);
}

static void judge_project(Trial *trial, const PwEntryArray *wheels)
{
    for (unsigned start = 0, end = 0; start < wheels->len; start = end) {
        g_autoptr(PwEntryArray) failing = pw_entry_array_borrowing();
        Failure failure = {.wheels = failing};
        end = pw_entry_array_release_end(wheels, start);
        for (unsigned i = start; i < end; i++)
            judge_wheel(trial, wheels->pdata[i], &failure);
        if (failing->len)
            report(trial->check, &failure);
    }
}

void pw_check_installable(const PwCheck *check)
{
    if (!check->evidence->is_configured)
        return;
    g_autoptr(PwIndex) suspects = find_suspects(check);
    if (!g_hash_table_size(suspects->projects))
        return;
    PwResolveContext as_uv = {PW_RESOLVE_AS_UV, check->config, .published = check->next};
    PwResolveContext as_pip = {PW_RESOLVE_AS_PIP, check->config, .published = check->next};
    g_autoptr(PwChooser) uv = pw_chooser_new(&as_uv, NULL);
    g_autoptr(PwChooser) pip = pw_chooser_new(&as_pip, NULL);
    g_autoptr(GHashTable) proven = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Trial trial = {check, uv, pip, .proven = proven};
    note_sure(&trial, suspects);

    /* Dependents first, since their solutions prove the most. */
    g_autoptr(GPtrArray) ranks = pw_index_ranks(suspects);
    for (unsigned rank = ranks->len; rank-- > 0;)
        PW_FOREACH(const char, project, (const GPtrArray *)ranks->pdata[rank])
            judge_project(&trial, pw_index_project(suspects, project));
    g_clear_pointer(&trial.intended, pw_intended_targets_free);
    pw_problems_sort(check->problems);
}
