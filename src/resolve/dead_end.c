#include "resolve/dead_end.h"

void pw_dead_end_clear(PwDeadEnd *dead_end)
{
    g_clear_pointer(&dead_end->levels, g_hash_table_unref);
    g_clear_pointer(&dead_end->dependencies, g_ptr_array_unref);
    *dead_end = (PwDeadEnd){0};
}

void pw_dead_end_blame(PwDeadEnd *dead_end, unsigned level)
{
    if (!dead_end->levels)
        dead_end->levels = g_hash_table_new(NULL, NULL);
    g_hash_table_add(dead_end->levels, GUINT_TO_POINTER(level));
}

/* A dependency stands because of its parent and, under an extra, of whatever asked for that extra.
 */
void pw_dead_end_blame_dependency(PwDeadEnd *dead_end, const PwDependency *dependency)
{
    for (; dependency;
         dependency = *dependency->extra || dependency->hashes ? dependency->via : NULL)
        pw_dead_end_blame(dead_end, dependency->level);
}

void pw_dead_end_keep_dependencies(PwDeadEnd *dead_end, void *const *dependencies, unsigned count,
                                   bool is_firm)
{
    dead_end->dependencies = pw_dependency_array_new();
    dead_end->is_firm = is_firm;
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(dead_end->dependencies, pw_dependency_ref(dependencies[i]));
}

unsigned pw_dead_end_latest_level(const PwDeadEnd *dead_end)
{
    unsigned latest = 0;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, dead_end->levels);
    for (void *level; g_hash_table_iter_next(&iter, &level, NULL);)
        latest = MAX(latest, GPOINTER_TO_UINT(level));
    return latest;
}

/* The first firm reason is kept: it is about the newest releases, which is what the user meant. */
void pw_dead_end_absorb(PwDeadEnd *failures, PwDeadEnd *dead_end, unsigned own_level)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, dead_end->levels);
    for (void *level; g_hash_table_iter_next(&iter, &level, NULL);)
        if (GPOINTER_TO_UINT(level) != own_level)
            pw_dead_end_blame(failures, GPOINTER_TO_UINT(level));
    if (!failures->dependencies || (!failures->is_firm && dead_end->is_firm)) {
        g_clear_pointer(&failures->dependencies, g_ptr_array_unref);
        failures->dependencies = g_steal_pointer(&dead_end->dependencies);
        failures->is_firm = dead_end->is_firm;
        failures->is_unmirrorable = dead_end->is_unmirrorable;
    }
    pw_dead_end_clear(dead_end);
}
