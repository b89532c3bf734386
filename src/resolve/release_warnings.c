#include "resolve/release_warnings.h"

#include "base/text.h"
#include "model/naming.h"
#include "resolve/cooldown.h"
#include "resolve/explain.h"
#include "resolve/preference.h"
#include "resolve/toolkit.h"

/* It blames `file`, or with NULL the pin. */
G_GNUC_PRINTF(5, 6)
static void warn(PwCandidates *known, PwProblemCode code, const PwDependency *dependency,
                 PwFile *file, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    PwProblem *problem = pw_candidates_warn(
        known, code, dependency->requirement->project,
        pw_candidates_text(known, "%s: %s%s", dependency->pin->place, text,
                           pw_explain_dependency(known, dependency, "").details));
    if (problem && file)
        pw_problem_blame_file(problem, file->name);
    else if (problem)
        pw_problem_blame_pin(problem, dependency->pin);
}

static void warn_about_cuda(PwChooser *chooser, const PwSolution *solution,
                            const PwDependency *dependency)
{
    const PwPick *pick = pw_solution_pick(solution, dependency);
    const PwCandidate *chosen = pick->candidate;
    if (!pick->any_version || !pw_naming_is_nvidia(chosen->project) ||
        pw_preference_is_pinned_exactly(chooser, chosen))
        return;
    PwFile *toolkit = NULL;
    pw_toolkit_find(chooser->known, solution->toolkit, &toolkit);
    const PwRequirement *named = pw_toolkit_names(toolkit, chosen->project);
    if (named && !pw_filename_matches(chosen->file->name, named))
        warn(chooser->known, PW_PROBLEM_TOOLKIT_MISMATCH, dependency, chosen->file,
             "%s %s is taken, though %s %s names %s\nit may belong to another CUDA; pin the "
             "version that you want",
             chosen->project, pw_version_text(chosen->version), PW_TOOLKIT_PROJECT,
             pw_version_text(toolkit->name->version), named->text);
}

static void warn_about_file(PwCandidates *known, const PwDependency *dependency,
                            const PwCandidate *candidate)
{
    PwFile *file = candidate->file;
    bool is_asked_for_as_published = !dependency->parent && dependency->pin->only;
    if (pw_context_has_upstream(known->context) && !candidate->link && !is_asked_for_as_published &&
        pw_candidate_origin(candidate) == PW_ORIGIN_UPSTREAM)
        warn(known, PW_PROBLEM_DELISTED, dependency, file,
             "%s %s is gone from upstream, and stays published\nif it was withdrawn as harmful, "
             "add it to the block list",
             file->name->project, pw_version_text(file->name->version));
    if (!pw_filename_is_wheel(file->name) && !file->metadata->is_static &&
        known->context->config->dependencies && !dependency->pin->is_locked)
        warn(known, PW_PROBLEM_UNKNOWN_DEPENDENCIES, dependency, file,
             "%s has no static metadata, so its dependencies are unknown", file->name->text);
}

static void warn_about_age(PwCandidates *known, const PwDependency *dependency,
                           const PwCandidate *chosen)
{
    const PwProjectCandidates *available = NULL;
    if (!pw_cooldown_holds(known->context, chosen) ||
        pw_candidates_of(known, chosen->project, &available) != PW_READY)
        return;
    g_autofree char *age = pw_cooldown_describe(known->context, available, chosen->version);
    warn(known, PW_PROBLEM_TOO_NEW, dependency, chosen->file,
         "%s %s is too new, and no older release would do\nit was %s", chosen->project,
         pw_version_text(chosen->version), age);
}

void pw_warn_about_release(PwChooser *chooser, const PwSolution *solution,
                           const PwDependency *dependency)
{
    PwCandidates *known = chooser->known;
    const PwPick *pick = pw_solution_pick(solution, dependency);
    const PwCandidate *chosen = pick->candidate;
    for (unsigned i = 0; i < pick->release->len; i++)
        warn_about_file(known, dependency, pick->release->pdata[i]);
    if (!pw_filename_is_wheel(chosen->file->name) &&
        !(chosen->file->metadata->build_requires && known->context->config->dependencies))
        warn(known, PW_PROBLEM_NEEDS_BUILD, dependency, chosen->file,
             "some targets have no wheel of %s %s, and must build its sdist\nwhat the build "
             "requires is not mirrored unless you pin it",
             chosen->project, pw_version_text(chosen->version));
    if (chosen->yanked && !chosen->real)
        warn(known, PW_PROBLEM_YANKED_RELEASE, dependency, chosen->file,
             "%s %s is yanked; it is taken because its exact version is asked for", chosen->project,
             pw_version_text(chosen->version));
    if (pick->stands_in)
        warn(known, PW_PROBLEM_PRERELEASE_TAKEN, dependency, chosen->file,
             "%s %s is a pre-release; it is taken because no final release will do\n"
             "uv takes it by itself, but pip needs --pre",
             chosen->project, pw_version_text(chosen->version));
    warn_about_cuda(chooser, solution, dependency);
    warn_about_age(known, dependency, chosen);
}

void pw_warn_about_extras(PwChooser *chooser, const PwSolution *solution, const PwDependency *root)
{
    const PwCandidate *chosen = pw_solution_pick(solution, root)->candidate;
    const char *const *offered = (const char *const *)chosen->file->metadata->extras;
    for (char **extra = root->requirement->extras; *extra; extra++) {
        if (g_strv_contains(offered, *extra))
            continue;
        g_autofree char *nearest = pw_text_nearest_line(*extra, offered);
        warn(chooser->known, PW_PROBLEM_UNKNOWN_EXTRA, root, NULL, "%s %s has no extra '%s'%s",
             chosen->project, pw_version_text(chosen->version), *extra, nearest);
    }
}
