#include "model/problem.h"

void pw_problem_free(PwProblem *problem)
{
    g_free(problem->index);
    g_free(problem->subject);
    g_free(problem->message);
    g_free(problem);
}

PwProblem *pw_problems_add(PwProblems *problems, PwProblemCode code, const char *index,
                           const char *subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    PwProblem *problem = g_new(PwProblem, 1);
    *problem = (PwProblem){.code = code,
                           .severity = pw_problem_code_severity(code),
                           .index = g_strdup(index),
                           .subject = g_strdup(subject),
                           .message = g_utf8_make_valid(message, -1)};
    pw_problems_append(problems, problem);
    return problem;
}

PwProblem *pw_problems_add_error(PwProblems *problems, const GError *error)
{
    PwProblem *problem = pw_problems_add(problems, pw_problem_code_of_error(error), NULL, NULL,
                                         "%s", error->message);
    problem->severity = PW_SEVERITY_ERROR;
    return problem;
}

PwProblem *pw_problems_add_copy(PwProblems *problems, const PwProblem *problem, const char *index)
{
    PwProblem *copy =
        pw_problems_add(problems, problem->code, index, problem->subject, "%s", problem->message);
    copy->severity = problem->severity;
    return copy;
}

void pw_problems_add_all(PwProblems *problems, const PwProblems *more, const char *index)
{
    PW_FOREACH(const PwProblem, problem, more)
        pw_problems_add_copy(problems, problem, index);
}

static int compare_messages(const void *a, const void *b)
{
    return strcmp((*(PwProblem *const *)a)->message, (*(PwProblem *const *)b)->message);
}

void pw_problems_sort(PwProblems *problems)
{
    g_ptr_array_sort(&problems->untyped, compare_messages);
}

unsigned pw_problems_count(const PwProblems *problems, PwSeverity severity, const char *index)
{
    unsigned count = 0;
    PW_FOREACH(const PwProblem, problem, problems)
        count += problem->severity == severity && (!index || g_strcmp0(problem->index, index) == 0);
    return count;
}

char *pw_problem_key(const char *index, const char *message)
{
    return g_strconcat(index ? index : "", "\n", message, NULL);
}
