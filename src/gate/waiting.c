#include "gate/waiting.h"

#include "resolve/target_eval.h"

static bool blames(const PwProblem *problem, PwEntry *wheel)
{
    PW_FOREACH(const PwFilename, name, problem->files)
        if (g_str_equal(name->text, wheel->name->text))
            return true;
    PW_FOREACH(const PwPin, pin, problem->pins)
        if (pin->only && g_str_equal(pin->only->name->text, wheel->name->text))
            return true;
    return false;
}

/* Also a project that `own` does not name, if the index has added wheels of it. */
static bool is_built_here(const PwProposal *proposal, const PwEvidence *evidence,
                          const char *project)
{
    PW_FOREACH(PwEntry, entry, pw_index_project(proposal->next, project))
        if (entry->origin == PW_ORIGIN_LOCAL)
            return true;
    return pw_config_owns(evidence->mirror, project);
}

/* Whether `index` has no match on some target where the wheel has that requirement. */
static bool is_unmet(PwTargetEval *eval, const PwIndex *index, PwEntry *wheel,
                     const PwRequirement *requirement)
{
    PwTargetSet lacking = pw_target_eval_where_runs(eval, wheel->file);
    g_autoptr(PwEntryArray) matches = pw_index_matching(index, requirement);
    PW_FOREACH(PwEntry, match, matches)
        lacking = pw_target_set_minus(lacking, pw_target_eval_where_runs(eval, match->file));
    PW_FOREACH_TARGET_GROUP(eval, lacking, PW_LATEST_PATCH)
        if (pw_target_eval_marker(eval, requirement->marker, "") == PW_MARKER_TRUE)
            return true;
    return false;
}

static const char *find_missing_build(const PwProposal *proposal, const PwEvidence *evidence,
                                      PwEntry *wheel)
{
    g_autoptr(PwTargetEval) eval = pw_target_eval_new(evidence->config->targets);
    PW_FOREACH(const PwRequirement, requirement, wheel->file->metadata->requires)
        if (!g_str_equal(requirement->project, wheel->name->project) &&
            is_built_here(proposal, evidence, requirement->project) &&
            is_unmet(eval, proposal->next, wheel, requirement))
            return requirement->text;
    /* It may also be needed by one of the wheel's dependencies. */
    PW_FOREACH(const PwPlan, plan, proposal->plans)
        PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
            if (outcome->unmet && outcome->pin->only &&
                g_str_equal(outcome->pin->only->name->text, wheel->name->text) &&
                is_built_here(proposal, evidence, outcome->unmet))
                return outcome->unmet;
    return NULL;
}

char *pw_waiting_reason(const PwProposal *proposal, const PwEvidence *evidence, PwEntry *wheel)
{
    PW_FOREACH(const PwProblem, problem, proposal->problems) {
        if (problem->severity != PW_SEVERITY_ERROR || !blames(problem, wheel))
            continue;
        if (problem->code == PW_PROBLEM_CONFLICT)
            return g_strdup(problem->message);
        if (problem->code == PW_PROBLEM_INCOMPLETE) {
            const PwTargets *targets = evidence->config->targets;
            g_autofree char *where =
                pw_targets_describe(targets, pw_targets_parse(targets, problem->targets));
            return g_strdup_printf("%s is incomplete without %s", problem->release, where);
        }
    }
    const char *missing = find_missing_build(proposal, evidence, wheel);
    return missing ? g_strdup_printf("%s has not been published there yet", missing) : NULL;
}

static bool may_pass(PwProblemCode code)
{
    return code == PW_PROBLEM_UNREACHABLE || code == PW_PROBLEM_FETCH_FAILED ||
           code == PW_PROBLEM_PATH_TAKEN;
}

/* An error that names no added wheel is about an upstream, or a file that some wheel needs. */
static bool is_general(const PwProposal *proposal, const PwProblem *problem)
{
    PW_FOREACH(PwEntry, wheel, proposal->named)
        if (blames(problem, wheel))
            return false;
    return problem->code != PW_PROBLEM_BAD_WHEEL;
}

char *pw_waiting_explain_refusal(const PwProposal *proposal, PwEntry *wheel)
{
    g_autoptr(PwProblems) direct = pw_problems_borrowing();
    g_autoptr(PwProblems) general = pw_problems_borrowing();
    PW_FOREACH(PwProblem, problem, proposal->problems)
        if (problem->severity == PW_SEVERITY_ERROR && blames(problem, wheel))
            pw_problems_append(direct, problem);
        else if (problem->severity == PW_SEVERITY_ERROR && is_general(proposal, problem))
            pw_problems_append(general, problem);
    g_autoptr(GString) text = g_string_new(NULL);
    PW_FOREACH(const PwProblem, problem, direct->len ? direct : general) {
        if (may_pass(problem->code))
            return NULL;
        g_string_append_printf(text, "[%s] %s\n", pw_problem_code_name(problem->code),
                               problem->message);
    }
    return text->len ? g_strdup(text->str) : NULL;
}
