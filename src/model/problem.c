#include "model/problem.h"

void pw_problem_free(PwProblem *problem)
{
    g_free(problem->index);
    g_free(problem->subject);
    g_free(problem->message);
    g_free(problem->release);
    g_free(problem->targets);
    g_free(problem->other_subjects);
    g_clear_pointer(&problem->pins, g_ptr_array_unref);
    g_clear_pointer(&problem->files, g_ptr_array_unref);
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
    copy->release = g_strdup(problem->release);
    copy->targets = g_strdup(problem->targets);
    copy->other_subjects = g_strdup(problem->other_subjects);
    copy->is_from_gate = problem->is_from_gate;
    copy->pins = problem->pins ? g_ptr_array_ref(problem->pins) : NULL;
    copy->files = problem->files ? g_ptr_array_ref(problem->files) : NULL;
    copy->refuses = problem->refuses;
    return copy;
}

void pw_problems_add_all(PwProblems *problems, const PwProblems *more, const char *index)
{
    PW_FOREACH(const PwProblem, problem, more)
        pw_problems_add_copy(problems, problem, index);
}

void pw_problem_blame_pin(PwProblem *problem, const void *pin)
{
    if (!problem->pins)
        problem->pins = g_ptr_array_new();
    g_ptr_array_add(problem->pins, (void *)pin);
}

void pw_problem_blame_file(PwProblem *problem, const PwFilename *name)
{
    if (!problem->files)
        problem->files = g_ptr_array_new_with_free_func((GDestroyNotify)pw_filename_unref);
    if (!problem->release)
        problem->release = pw_filename_release_text(name);
    g_ptr_array_add(problem->files, pw_filename_ref(name));
}

static int compare_messages(const void *a, const void *b)
{
    return strverscmp((*(PwProblem *const *)a)->message, (*(PwProblem *const *)b)->message);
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

void pw_problems_remove(PwProblems *problems, PwProblemCode code)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < problems->len; i++) {
        PwProblem *problem = problems->pdata[i];
        if (problem->code == code)
            continue;
        /* Those that go end up last, where shortening the array frees them. */
        problems->pdata[i] = problems->pdata[kept];
        problems->pdata[kept++] = problem;
    }
    g_ptr_array_set_size(&problems->untyped, (int)kept);
}
