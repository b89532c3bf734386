#include "gate/check.h"

#include "resolve/closure.h"

PwProblem *pw_check_report(const PwCheck *check, PwProblemCode code, PwEntry *entry,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    const GPtrArray *reasons = check->plan ? check->plan->reasons : check->evidence->reasons;
    g_autofree char *chain = NULL;
    const char *place = pw_reasons_trace(reasons, entry->name, &chain);
    if (g_strcmp0(place, entry->name->text) == 0)
        place = NULL;
    PwProblem *problem = pw_problems_add(
        check->problems, code, check->next->name, entry->name->project, "%s%s%s%s%s",
        place ? place : "", place ? ": " : "", text, chain ? "\n" : "", chain ? chain : "");
    pw_problem_blame_file(problem, entry->name);
    return problem;
}

void pw_check_keep_open(const PwCheck *check, const PwProblem *problem)
{
    if (problem->is_from_gate)
        pw_problems_add_copy(check->problems, problem, check->next->name)->severity =
            pw_problem_code_severity(problem->code);
}

bool pw_check_has_blamed(const PwProblems *problems, PwProblemCode code, const PwFilename *name)
{
    PW_FOREACH(const PwProblem, problem, problems)
        PW_FOREACH(const PwFilename, blamed, problem->code == code ? problem->files : NULL)
            if (g_str_equal(blamed->text, name->text))
                return true;
    return false;
}

PwProblems *pw_check_gaps(const PwProposal *proposal, const PwEvidence *evidence)
{
    PwProblems *gaps = pw_problems_borrowing();
    const PwProblems *sources[] = {proposal->kind == PW_PROPOSAL_SYNC ? NULL : evidence->open,
                                   proposal->problems};
    for (unsigned i = 0; i < G_N_ELEMENTS(sources); i++)
        PW_FOREACH(PwProblem, problem, sources[i])
            if (problem->code == PW_PROBLEM_GAP && problem->subject && problem->targets)
                pw_problems_append(gaps, problem);
    return gaps;
}

void pw_check_report_breakages(const PwCheck *check, PwProblemCode code, const GPtrArray *breakages,
                               const char *consequence)
{
    PwProblem *problem = NULL;
    PW_FOREACH(const PwBreakage, breakage, breakages) {
        const PwFilename *name = breakage->entry->name;
        g_autofree char *release = pw_filename_release_text(name);
        if (!problem || !pw_filename_same_release(problem->files->pdata[0], name))
            problem = pw_problems_add(check->problems, code, check->next->name, name->project,
                                      "%s %s\n%s", release, consequence, breakage->why);
        pw_problem_blame_file(problem, name);
    }
}
