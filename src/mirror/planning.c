#include "mirror/planning.h"

#include "base/stop.h"
#include "mirror/gather_evidence.h"
#include "resolve/lookahead.h"

PwPlanning *pw_planning_new(const PwFetcher *fetcher, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists)
{
    PwPlanning *planning = g_new(PwPlanning, 1);
    *planning = (PwPlanning){.context = pw_fetcher_context(fetcher, config, index),
                             .lists = g_ptr_array_ref(lists)};
    planning->context.lookahead = pw_lookahead_new();
    return planning;
}

PwPlanning *pw_planning_for_commit(const PwFetcher *fetcher, PwCommit *commit, const PwIndex *index,
                                   GPtrArray *lists)
{
    PwPlanning *planning = pw_planning_new(fetcher, commit->evidence->config, index, lists);
    planning->context.old_yanks = commit->evidence->old_yanks;
    planning->commit = commit;
    return planning;
}

void pw_planning_free(PwPlanning *planning)
{
    g_ptr_array_unref(planning->lists);
    g_clear_pointer(&planning->plan, pw_plan_unref);
    pw_lookahead_free(planning->context.lookahead);
    g_free(planning);
}

/* The gate reports a wheel that stays broken, so the plan keeps only its faults and its warnings
 * about new files. */
static void drop_unmet_repairs(PwPlan *plan, const PwIndex *index)
{
    for (unsigned i = plan->problems->len; i-- > 0;) {
        const PwProblem *problem = plan->problems->pdata[i];
        bool is_fault =
            problem->severity == PW_SEVERITY_ERROR && problem->code != PW_PROBLEM_UNRESOLVABLE;
        if (!is_fault && (!problem->files || pw_index_find(index, problem->files->pdata[0])))
            g_ptr_array_remove_index(&plan->problems->untyped, i);
    }
}

static PwPlan *make_screened_plan(PwMirror *mirror, const PwPlanning *planning)
{
    PwPlan *plan = pw_plan_make(&planning->context, planning->lists);
    const PwCommit *commit = planning->commit;
    if (!plan || !commit)
        return plan;
    if (planning->is_repair)
        drop_unmet_repairs(plan, planning->context.published);
    pw_gather_for_new_files(mirror, commit->proposal->current, plan->files, false,
                            commit->evidence);
    pw_gate_screen_plan(commit->proposal, commit->evidence, plan);
    return plan;
}

static unsigned count_failed_pins(const PwPlan *plan)
{
    unsigned count = 0;
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        count += outcome->failed;
    return count;
}

static bool is_refused_for_flaws(const PwPlan *plan)
{
    PW_FOREACH(const PwProblem, problem, plan ? plan->problems : NULL)
        if (problem->code == PW_PROBLEM_VULNERABLE && problem->severity == PW_SEVERITY_ERROR)
            return true;
    return false;
}

/* Where a dependency cannot escape a denied flaw, an older release of what needs it may. */
static void make_plan(PwMirror *mirror, PwPlanning *planning)
{
    g_autoptr(PwPlan) plan = make_screened_plan(mirror, planning);
    if (!is_refused_for_flaws(plan)) {
        planning->plan = g_steal_pointer(&plan);
        return;
    }
    planning->context.rules_out_flaws = true;
    g_autoptr(PwPlan) other = make_screened_plan(mirror, planning);
    planning->context.rules_out_flaws = false;
    if (other)
        planning->plan =
            pw_plan_ref(count_failed_pins(other) < count_failed_pins(plan) ? other : plan);
}

static bool all_are_planned(PwMirror *mirror, const GPtrArray *plannings)
{
    bool planned = true;
    PW_FOREACH(PwPlanning, planning, plannings) {
        if (!planning->plan && !pw_lookahead_advance(&planning->context))
            make_plan(mirror, planning);
        planned = planned && planning->plan;
    }
    return planned;
}

static bool settle(PwFetcher *fetcher, const GPtrArray *plannings, GError **error)
{
    /* A search that started without the published projects' pages would only ask for them. */
    if (fetcher->catalogue->misses && !pw_fetcher_fetch_wanted(fetcher, error))
        return false;
    while (!all_are_planned(fetcher->mirror, plannings) || fetcher->catalogue->misses)
        if (!pw_fetcher_fetch_wanted(fetcher, error))
            return false;
    return true;
}

/* False if there was nothing to fetch. */
static bool fetch_new_files(PwFetcher *fetcher, const GPtrArray *plannings, GHashTable *fetched)
{
    g_autoptr(PwLinkArray) links = pw_link_array_borrowing();
    PW_FOREACH(const PwPlanning, planning, plannings)
        PW_FOREACH(PwLink, link, planning->plan->links) {
            if (g_hash_table_add(fetched, link))
                pw_link_array_append(links, link);
            if (planning->context.config->inspect)
                pw_inspector_expect(fetcher->mirror->inspector, link->name);
        }
    bool must_replan = pw_fetcher_download(fetcher, links);
    PW_FOREACH(PwPlanning, planning, plannings)
        if (must_replan)
            g_clear_pointer(&planning->plan, pw_plan_unref);
        else if (links->len)
            pw_plan_refresh(planning->plan);
    return links->len > 0;
}

bool pw_planning_run(PwFetcher *fetcher, const GPtrArray *plannings, GError **error)
{
    g_autoptr(GHashTable) fetched = g_hash_table_new(NULL, NULL);
    do {
        if (!pw_stop_check(error) || !settle(fetcher, plannings, error))
            return false;
    } while (pw_mirror_writes(fetcher->mirror) && fetch_new_files(fetcher, plannings, fetched));
    return true;
}

bool pw_planning_run_one(PwFetcher *fetcher, PwPlanning *planning, GError **error)
{
    g_autoptr(GPtrArray) plannings = g_ptr_array_new();
    g_ptr_array_add(plannings, planning);
    return pw_planning_run(fetcher, plannings, error);
}
