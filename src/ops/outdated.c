#include "ops/outdated.h"

void pw_outdated_clear(PwOutdated *outdated)
{
    g_clear_pointer(&outdated->drift, g_ptr_array_unref);
    g_clear_pointer(&outdated->updates, g_ptr_array_unref);
    g_clear_pointer(&outdated->plannings, g_ptr_array_unref);
}

static void report_obstacles(PwMirror *mirror, const PwProblems *problems)
{
    PW_FOREACH(const PwProblem, problem, problems)
        if (problem->severity == PW_SEVERITY_ERROR || problem->code == PW_PROBLEM_HELD_BACK)
            pw_problems_add_copy(mirror->problems, problem, problem->index);
}

static bool find_updates(PwFetcher *fetcher, GPtrArray *updates, const PwPlanning *planning,
                         GError **error)
{
    while (!pw_outdated_find(&planning->context, planning->lists, planning->plan, updates))
        if (!pw_fetcher_fetch_wanted(fetcher, error))
            return false;
    return true;
}

static bool is_or_has_sibling(const GPtrArray *indexes, const PwIndexConfig *config)
{
    g_autofree char *parent = g_path_get_dirname(config->name);
    for (unsigned i = 0; i < indexes->len; i++) {
        g_autofree char *other = g_path_get_dirname(((PwIndexConfig *)indexes->pdata[i])->name);
        if (g_str_equal(parent, other))
            return true;
    }
    return false;
}

/* Siblings are looked at too, for the drift; their problems are not reported. */
bool pw_outdated(PwMirror *mirror, const GPtrArray *indexes, PwOutdated *outdated, GError **error)
{
    outdated->plannings = g_ptr_array_new_with_free_func((GDestroyNotify)pw_planning_free);
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!fetcher)
        return false;
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes) {
        if (!is_or_has_sibling(indexes, config))
            continue;
        bool is_asked = g_ptr_array_find((GPtrArray *)indexes, config, NULL);
        g_autoptr(GPtrArray) lists =
            pw_mirror_read_pins(mirror, config, is_asked ? mirror->problems : NULL);
        const PwIndex *index = pw_mirror_record(mirror, config->name)->index;
        g_ptr_array_add(outdated->plannings, pw_planning_new(fetcher, config, index, lists));
    }
    if (!pw_planning_run(fetcher, outdated->plannings, error))
        return false;
    outdated->updates = pw_updates_new();
    PW_FOREACH(const PwPlanning, planning, outdated->plannings) {
        if (!find_updates(fetcher, outdated->updates, planning, error))
            return false;
        if (g_ptr_array_find((GPtrArray *)indexes, planning->context.config, NULL))
            report_obstacles(mirror, planning->plan->problems);
    }
    outdated->drift = pw_outdated_drift(outdated->updates);
    return true;
}
