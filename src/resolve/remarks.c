#include "resolve/remarks.h"

#include "base/text.h"
#include "model/naming.h"
#include "resolve/explain.h"
#include "resolve/preference.h"
#include "resolve/toolkit.h"

G_GNUC_PRINTF(3, 4)
static void remark(PwShelf *shelf, const PwNeed *need, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    pw_shelf_warn(shelf, pw_shelf_text(shelf, "%s: %s%s", need->pin->place, text,
                                       pw_explain_need(shelf, need, "").details));
}

const char *pw_remark_foreign_cuda(PwChooser *chooser, const PwPin *toolkit_pin, const PwFile *file)
{
    const PwIndexConfig *config = chooser->shelf->scope->config;
    const char *project = file->name->project;
    const PwFile *toolkit = NULL;
    if (config->cuda.major < PW_FIRST_CUDA_WITHOUT_SUFFIX && file->origin != PW_ORIGIN_ALIAS &&
        pw_naming_is_nvidia(project) && !pw_naming_cuda_major(project))
        pw_toolkit_find(chooser->shelf, toolkit_pin, &toolkit);
    g_autofree char *foreign = pw_toolkit_describe_foreign(file, config, toolkit);
    return foreign ? pw_shelf_text(chooser->shelf, "%s", foreign) : NULL;
}

static void remark_on_cuda(PwChooser *chooser, const PwSolution *solution, const PwNeed *need)
{
    const PwPick *pick = pw_solution_pick(solution, need);
    const PwCandidate *chosen = pick->candidate;
    const char *foreign = pw_remark_foreign_cuda(chooser, solution->toolkit, chosen->file);
    if (foreign)
        remark(chooser->shelf, need, "%s\nCUDA majors do not mix in one environment", foreign);
    if (foreign || !pick->any_version || !pw_naming_is_nvidia(chosen->project) ||
        pw_preference_is_pinned_exactly(chooser, chosen))
        return;
    const PwFile *toolkit = NULL;
    pw_toolkit_find(chooser->shelf, solution->toolkit, &toolkit);
    const PwRequirement *named = pw_toolkit_names(toolkit, chosen->project);
    if (named && !pw_file_matches(chosen->file, named))
        remark(chooser->shelf, need,
               "%s %s is taken, though %s %s names %s\nit may belong to another CUDA; pin the "
               "version that you want",
               chosen->project, pw_version_text(chosen->version), PW_TOOLKIT_PROJECT,
               pw_version_text(toolkit->name->version), named->text);
}

static void remark_on_file(PwShelf *shelf, const PwNeed *need, const PwCandidate *candidate)
{
    const PwFile *file = candidate->file;
    g_autofree char *release = pw_file_release_text(file);
    if (shelf->scope->catalogue && !candidate->listed && file->origin == PW_ORIGIN_UPSTREAM &&
        !candidate->real)
        remark(shelf, need,
               "%s is gone from upstream, and stays published\nif it was withdrawn as harmful, "
               "add it to the block list",
               release);
    if (!pw_file_is_wheel(file) && !file->metadata->is_static && shelf->scope->config->dependencies)
        remark(shelf, need, "%s has no static metadata, so its needs are unknown",
               file->name->text);
}

void pw_remark_on_release(PwChooser *chooser, const PwSolution *solution, const PwNeed *need)
{
    PwShelf *shelf = chooser->shelf;
    const PwPick *pick = pw_solution_pick(solution, need);
    const PwCandidate *chosen = pick->candidate;
    for (unsigned i = 0; i < pick->release->len; i++)
        remark_on_file(shelf, need, pick->release->pdata[i]);
    if (!pw_file_is_wheel(chosen->file))
        remark(shelf, need,
               "some targets have no wheel of %s %s, and must build its sdist\nwhat the build "
               "requires is not mirrored unless you pin it",
               chosen->project, pw_version_text(chosen->version));
    if (chosen->yanked && !chosen->real)
        remark(shelf, need, "%s %s is yanked; it is taken because its exact version is asked for",
               chosen->project, pw_version_text(chosen->version));
    remark_on_cuda(chooser, solution, need);
}

void pw_remark_on_extras(PwChooser *chooser, const PwSolution *solution, const PwNeed *root)
{
    const PwCandidate *chosen = pw_solution_pick(solution, root)->candidate;
    const char *const *offered = (const char *const *)chosen->file->metadata->extras;
    for (char **extra = root->requirement->extras; *extra; extra++) {
        if (g_strv_contains(offered, *extra))
            continue;
        g_autofree char *nearest = pw_text_nearest_line(*extra, offered);
        remark(chooser->shelf, root, "%s %s has no extra '%s'%s", chosen->project,
               pw_version_text(chosen->version), *extra, nearest);
    }
}
