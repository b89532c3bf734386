#include "model/problem_sum.h"

#include "base/text.h"

#define MOST_NAMED 8

/* `group` has at least two. */
static void add_sum(PwProblems *sums, const GPtrArray *group, const char *where_to_look)
{
    const PwProblem *first = g_ptr_array_index(group, 0);
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwProblem, problem, group)
        if (problem->subject)
            g_hash_table_add(subjects, problem->subject);
    g_autoptr(GPtrArray) names = pw_text_sorted_keys(subjects);
    g_autofree char *list = pw_text_list(names, MOST_NAMED);
    pw_problems_add(sums, first->code, first->index, NULL, "%s\nthat is the first of %u%s%s; %s",
                    first->message, group->len, *list ? ", in " : "", list, where_to_look)
        ->severity = first->severity;
}

void pw_problems_sum_up(PwProblems *problems, const char *where_to_look)
{
    g_autoptr(PwProblems) sums = pw_problems_new();
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    for (unsigned code = 0; code < PW_PROBLEM_CODES; code++) {
        for (PwSeverity severity = PW_SEVERITY_WARNING; severity <= PW_SEVERITY_ERROR; severity++) {
            g_ptr_array_set_size(group, 0);
            PW_FOREACH(PwProblem, problem, problems)
                if (problem->code == code && problem->severity == severity)
                    g_ptr_array_add(group, problem);
            if (group->len > 1)
                add_sum(sums, group, where_to_look);
            PW_FOREACH(const PwProblem, only, group->len == 1 ? group : NULL)
                pw_problems_add_copy(sums, only, only->index);
        }
    }
    g_ptr_array_set_size(&problems->untyped, 0);
    PW_FOREACH(const PwProblem, sum, sums)
        pw_problems_add_copy(problems, sum, sum->index);
}
