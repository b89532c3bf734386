#include "model/problem.h"

static void free_problem(void *data)
{
    PwProblem *problem = data;
    g_free(problem->index);
    g_free(problem->message);
    g_free(problem);
}

GPtrArray *pw_problems_new(void)
{
    return g_ptr_array_new_with_free_func(free_problem);
}

void pw_problems_add(GPtrArray *problems, PwSeverity severity, const char *index,
                     const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    PwProblem *problem = g_new(PwProblem, 1);
    *problem = (PwProblem){severity, g_strdup(index), g_utf8_make_valid(message, -1)};
    g_ptr_array_add(problems, problem);
}

void pw_problems_add_all(GPtrArray *problems, const GPtrArray *more, const char *index)
{
    for (unsigned i = 0; i < more->len; i++) {
        const PwProblem *problem = more->pdata[i];
        pw_problems_add(problems, problem->severity, index, "%s", problem->message);
    }
}

unsigned pw_problems_count(const GPtrArray *problems, PwSeverity severity, const char *index)
{
    unsigned count = 0;
    for (unsigned i = 0; i < problems->len; i++) {
        const PwProblem *problem = problems->pdata[i];
        count += problem->severity == severity && (!index || g_strcmp0(problem->index, index) == 0);
    }
    return count;
}

const char *pw_severity_text(PwSeverity severity)
{
    return severity == PW_SEVERITY_ERROR ? "error" : "warning";
}

char *pw_problem_key(const char *index, const char *message)
{
    return g_strconcat(index ? index : "", "\n", message, NULL);
}
