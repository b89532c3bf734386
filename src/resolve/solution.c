#include "resolve/solution.h"

static void free_pick(void *data)
{
    PwPick *pick = data;
    g_ptr_array_unref(pick->extras);
    g_ptr_array_unref(pick->release);
    g_ptr_array_unref(pick->dependencies);
    g_free(pick);
}

PwSolution *pw_solution_new(void)
{
    PwSolution *solution = g_new0(PwSolution, 1);
    solution->roots = pw_dependency_array_new();
    solution->picks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_pick);
    return solution;
}

void pw_solution_free(PwSolution *solution)
{
    g_ptr_array_unref(solution->roots);
    g_hash_table_unref(solution->picks);
    g_clear_pointer(&solution->conflicting, g_ptr_array_unref);
    g_free(solution);
}

PwPick *pw_solution_add_pick(PwSolution *solution, const PwCandidate *candidate,
                             const GPtrArray *release)
{
    PwPick *pick = g_new(PwPick, 1);
    *pick = (PwPick){.candidate = candidate,
                     .extras = g_ptr_array_new(),
                     .release = g_ptr_array_sized_new(release->len),
                     .dependencies = pw_dependency_array_new(),
                     .any_version = true};
    g_ptr_array_add(pick->release, (void *)candidate);
    PW_FOREACH(PwCandidate, sibling, release)
        if (sibling != candidate)
            g_ptr_array_add(pick->release, sibling);
    g_hash_table_insert(solution->picks, (char *)candidate->project, pick);
    return pick;
}

const PwPick *pw_solution_pick(const PwSolution *solution, const PwDependency *dependency)
{
    return g_hash_table_lookup(solution->picks, dependency->requirement->project);
}

GPtrArray *pw_solution_reach(const PwSolution *solution, const PwDependency *root, GHashTable *seen)
{
    GPtrArray *reached = g_ptr_array_new();
    if (g_hash_table_add(seen, (void *)root))
        g_ptr_array_add(reached, (void *)root);
    PW_FOREACH(const PwDependency, dependency, reached)
        PW_FOREACH(PwDependency, next, pw_solution_pick(solution, dependency)->dependencies)
            if (pw_dependency_follows_from(next, dependency) && g_hash_table_add(seen, next))
                g_ptr_array_add(reached, next);
    return reached;
}
