/* A wheel for another accelerator harms installs for as long as it is published, pinned or not. */
#include "gate/check.h"

#include "model/naming.h"
#include "resolve/toolkit.h"

static bool is_pinned(const PwCheck *check, PwEntry *entry)
{
    return pw_reasons_trace(check->plan ? check->plan->reasons : check->evidence->reasons,
                            entry->name, NULL) != NULL;
}

/* "CUDA 12", or NULL if the file suits the index. */
static char *describe_wrong_build(const PwCheck *check, PwEntry *entry)
{
    if (entry->origin == PW_ORIGIN_ALIAS)
        return NULL;
    PwAccelerator wanted = pw_index_accelerator(check->config);
    PwAccelerator build = pw_accelerator_of_file(entry->name, entry->file->url);
    if (!pw_accelerator_suits(build, wanted)) {
        /* Where the major is the fault, the minor is beside the point. */
        build.has_minor &= build.kind != wanted.kind || build.major == wanted.major;
        return pw_accelerator_text(build);
    }
    const char *project = entry->name->project;
    if (!check->plan || !pw_toolkit_can_tell_cuda(check->config->cuda, project))
        return NULL;
    g_autofree char *suffixed = pw_naming_with_suffix(project, wanted.major);
    return pw_toolkit_names(check->plan->toolkit, suffixed)
               ? g_strdup_printf("CUDA %d or later", PW_FIRST_CUDA_WITHOUT_SUFFIX)
               : NULL;
}

static char *advise(const PwCheck *check, PwEntry *entry)
{
    if (!is_pinned(check, entry) && !pw_proposal_is_new(check->proposal, entry))
        return g_strdup_printf("to take it out: pinwheel remove %s %s==%s", check->next->name,
                               entry->name->project, pw_version_text(entry->name->version));
    PwAccelerator build = pw_accelerator_of_file(entry->name, entry->file->url);
    unsigned major = check->config->cuda.major;
    bool mixes_majors =
        major && (!build.kind || (build.kind == PW_ACCELERATOR_CUDA && build.major != major));
    return mixes_majors
               ? g_strdup("CUDA majors do not mix in one environment")
               : g_strdup_printf(
                     "take the build for this index, or set `allow = wrong-accelerator:%s`",
                     entry->name->project);
}

/* One problem for the release, which blames each of its wrong files. */
static void check_release(const PwCheck *check, const PwEntryArray *entries, unsigned start,
                          unsigned end)
{
    PwProblem *problem = NULL;
    for (unsigned i = start; i < end; i++) {
        PwEntry *entry = entries->pdata[i];
        g_autofree char *build = describe_wrong_build(check, entry);
        if (build && problem)
            pw_problem_blame_file(problem, entry->name);
        if (!build || problem)
            continue;
        g_autofree char *release = pw_filename_release_text(entry->name);
        g_autofree char *wanted = pw_accelerator_text(pw_index_accelerator(check->config));
        g_autofree char *advice = advise(check, entry);
        problem = pw_check_report(check, PW_PROBLEM_WRONG_ACCELERATOR, entry,
                                  "%s is for %s, but %s is for %s\n%s", release, build,
                                  check->config->name, wanted, advice);
    }
}

/* Only upstream's cuda-toolkit tells the CUDA of a name with no suffix. When it has not been read,
 * the earlier problems of such names stay open. */
static void keep_earlier_findings(const PwCheck *check)
{
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (problem->is_from_gate && problem->code == PW_PROBLEM_WRONG_ACCELERATOR &&
            pw_toolkit_can_tell_cuda(check->config->cuda, problem->subject) &&
            pw_index_project(check->next, problem->subject))
            pw_check_keep_open(check, problem);
}

void pw_check_accelerator(const PwCheck *check)
{
    if (!pw_index_accelerator(check->config).kind)
        return;
    g_autoptr(PwEntryArray) entries = pw_index_entries(check->next);
    for (unsigned start = 0, end; start < entries->len; start = end) {
        end = pw_entry_array_release_end(entries, start);
        check_release(check, entries, start, end);
    }
    if (!check->plan || !check->plan->toolkit)
        keep_earlier_findings(check);
}
