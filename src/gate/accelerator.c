/* A wheel of another CUDA harms installs for as long as it is published, pinned or not. */
#include "gate/check.h"

#include "model/naming.h"
#include "resolve/toolkit.h"

static bool is_pinned(const PwCheck *check, PwEntry *entry)
{
    return pw_reasons_trace(check->plan ? check->plan->reasons : check->evidence->reasons,
                            entry->name, NULL) != NULL;
}

static void report_release(const PwCheck *check, const PwEntryArray *entries, unsigned start,
                           const char *mismatch)
{
    PwEntry *entry = entries->pdata[start];
    g_autofree char *advice =
        is_pinned(check, entry) || pw_proposal_is_new(check->proposal, entry)
            ? g_strdup("CUDA majors do not mix in one environment")
            : g_strdup_printf("to take it out: pinwheel remove %s %s==%s", check->next->name,
                              entry->name->project, pw_version_text(entry->name->version));
    PwProblem *problem =
        pw_check_report(check, PW_PROBLEM_WRONG_ACCELERATOR, entry, "%s\n%s", mismatch, advice);
    for (unsigned i = start + 1; i < pw_entry_array_release_end(entries, start); i++)
        pw_problem_blame_file(problem, entries->pdata[i]->name);
}

/* Only upstream's toolkit can tell about a name with no suffix. Without it, what was found stands.
 */
static void keep_earlier_findings(const PwCheck *check)
{
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (problem->is_from_gate && problem->code == PW_PROBLEM_WRONG_ACCELERATOR &&
            pw_toolkit_can_tell_cuda(check->config->cuda, problem->subject) &&
            pw_index_project(check->next, problem->subject))
            pw_problems_add_copy(check->problems, problem, check->next->name)->severity =
                PW_SEVERITY_WARNING;
}

void pw_check_accelerator(const PwCheck *check)
{
    if (!check->config->cuda.major)
        return;
    PwFile *toolkit = check->plan ? check->plan->toolkit : NULL;
    g_autoptr(PwEntryArray) entries = pw_index_entries(check->next);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i)) {
        PwEntry *entry = entries->pdata[i];
        g_autofree char *mismatch =
            entry->origin == PW_ORIGIN_ALIAS
                ? NULL
                : pw_toolkit_describe_foreign(entry->file, check->config, toolkit);
        if (mismatch)
            report_release(check, entries, i, mismatch);
    }
    if (!toolkit)
        keep_earlier_findings(check);
}
