#include "resolve/solution.h"

static void free_pick(void *data)
{
    PwPick *pick = data;
    g_ptr_array_unref(pick->release);
    g_ptr_array_unref(pick->needs);
    g_free(pick);
}

PwSolution *pw_solution_new(void)
{
    PwSolution *solution = g_new0(PwSolution, 1);
    solution->roots = pw_need_array_new();
    solution->picks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_pick);
    return solution;
}

void pw_solution_free(PwSolution *solution)
{
    g_ptr_array_unref(solution->roots);
    g_hash_table_unref(solution->picks);
    g_free(solution);
}

PwPick *pw_solution_add_pick(PwSolution *solution, const PwCandidate *candidate)
{
    PwPick *pick = g_new(PwPick, 1);
    *pick = (PwPick){candidate, g_ptr_array_new(), pw_need_array_new(), true};
    g_hash_table_insert(solution->picks, (char *)candidate->project, pick);
    return pick;
}

const PwPick *pw_solution_pick(const PwSolution *solution, const PwNeed *need)
{
    return g_hash_table_lookup(solution->picks, need->requirement->project);
}

GPtrArray *pw_solution_reach(const PwSolution *solution, const PwNeed *root, GHashTable *seen)
{
    GPtrArray *reached = g_ptr_array_new();
    if (g_hash_table_add(seen, (void *)root))
        g_ptr_array_add(reached, (void *)root);
    for (unsigned i = 0; i < reached->len; i++) {
        const PwNeed *need = reached->pdata[i];
        const char *const *extras = (const char *const *)need->requirement->extras;
        const GPtrArray *next = pw_solution_pick(solution, need)->needs;
        for (unsigned j = 0; j < next->len; j++) {
            const char *extra = ((const PwNeed *)next->pdata[j])->extra;
            if ((!*extra || g_strv_contains(extras, extra)) &&
                g_hash_table_add(seen, next->pdata[j]))
                g_ptr_array_add(reached, next->pdata[j]);
        }
    }
    return reached;
}
