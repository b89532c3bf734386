#include "ops/add.h"

#include "base/stop.h"
#include "ops/planning.h"
#include "ops/rules.h"
#include "resolve/closure.h"
#include "resolve/follow.h"

typedef struct {
    PwMirror *mirror;
    const PwAddRequest *request;
    PwCommit *commit;
    PwIndex *candidate; /* the index with the new wheels in it */
    GPtrArray *wheels;  /* those that are new to it */
} Addition;

static void refuse(Addition *addition, const char *path, const char *reason)
{
    g_autofree char *name = g_path_get_basename(path);
    pw_problems_add(addition->mirror->problems, PW_SEVERITY_ERROR, addition->candidate->name, "%s",
                    reason);
    g_ptr_array_add(addition->commit->missed, g_steal_pointer(&name));
}

/* Adding the same bytes again does nothing, unless the pool's copy needs them. */
static bool mend_if_damaged(PwMirror *mirror, PwFile *wheel, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, wheel);
    g_autoptr(GPtrArray) faults = pw_pool_verify(mirror->pool, files);
    pw_events_note(mirror->opening.events,
                   faults->pdata[0] ? "restored %s" : "%s is published already", wheel->name->text);
    return !faults->pdata[0] || !mirror->run || pw_pool_admit(mirror->pool, files, error);
}

static bool read_wheel(Addition *addition, const char *path, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwFile) wheel = pw_pool_stage_local(mirror->pool, path, &failure);
    if (!pw_stop_check(error))
        return false;
    g_autofree char *refusal = wheel ? pw_planning_refusal(mirror, addition->candidate, wheel)
                                     : g_strdup(failure->message);
    if (refusal) {
        refuse(addition, path, refusal);
    } else if (pw_index_find(addition->commit->next, wheel->name)) {
        return mend_if_damaged(mirror, wheel, error);
    } else if (!pw_index_find(addition->candidate, wheel->name)) {
        pw_index_put(addition->candidate, wheel);
        g_ptr_array_add(addition->wheels, g_steal_pointer(&wheel));
    }
    return true;
}

static void set_rules(const Addition *addition, PwScope *scope, const GPtrArray *pins)
{
    scope->guides = pins;
    scope->preferred = addition->candidate;
    scope->blocked = addition->mirror->blocked;
    scope->gaps_fail = !addition->request->allow_gaps;
    scope->mixed_cuda_fails = addition->request->strict;
}

static void refuse_for_no_target(Addition *addition, const PwFile *wheel)
{
    const PwIndexConfig *config = addition->request->index;
    g_autofree char *targets =
        pw_targets_describe(config->targets, pw_targets_all(config->targets));
    g_autofree char *reason =
        g_strdup_printf("%s runs on no target of %s, so what it needs cannot be mirrored\n"
                        "the index is for %s; add the wheel's platform and Python to the config",
                        wheel->name->text, config->name, targets);
    refuse(addition, wheel->name->text, reason);
}

/* Plans the wheels that the index alone can serve, with no network. Returns the others. */
static GPtrArray *plan_from_index(Addition *addition, const GPtrArray *pins)
{
    PwScope scope = {.config = addition->request->index, .published = addition->candidate};
    set_rules(addition, &scope, pins);
    g_autoptr(GPtrArray) all = pw_closure_lists_for(addition->wheels);
    g_autoptr(PwPlan) trial = pw_plan_make(&scope, all);
    g_autoptr(GPtrArray) served = g_ptr_array_new();
    GPtrArray *others = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const PwOutcome *outcome = &g_array_index(trial->outcomes, PwOutcome, i);
        if (!outcome->wanted)
            refuse_for_no_target(addition, addition->wheels->pdata[i]);
        else if (outcome->lacking)
            g_ptr_array_add(others, addition->wheels->pdata[i]);
        else
            g_ptr_array_add(served, all->pdata[i]);
    }
    g_autoptr(PwPlan) plan = pw_plan_make(&scope, served);
    pw_commit_take_plan(addition->mirror, addition->commit, plan);
    return others;
}

static bool plan_from_upstream(Addition *addition, const GPtrArray *wheels, const GPtrArray *pins,
                               GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(PwSupply) supply = pw_supply_new(mirror, mirror->opening.offline, error);
    if (!supply)
        return false;
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(wheels);
    g_autoptr(PwPlanning) planning =
        pw_planning_new(supply, addition->request->index, addition->candidate, lists);
    set_rules(addition, &planning->scope, pins);
    if (!pw_planning_run_one(supply, planning, error))
        return false;
    pw_commit_take_plan(mirror, addition->commit, planning->plan);
    return true;
}

bool pw_add(PwMirror *mirror, const PwAddRequest *request, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, request->index->name);
    if (!pw_rules_have_place(mirror, record))
        return true;
    g_autoptr(PwIndex) candidate = pw_index_copy(record->index);
    g_autoptr(GPtrArray) wheels = pw_file_array_new();
    Addition addition = {mirror, request, pw_commit_propose(mirror, record), candidate, wheels};
    for (char **path = request->paths; *path; path++)
        if (!read_wheel(&addition, *path, error))
            return false;

    g_autoptr(GPtrArray) pins = pw_mirror_read_pins(mirror, request->index, NULL);
    g_autoptr(GPtrArray) others = plan_from_index(&addition, pins);
    if (others->len && !plan_from_upstream(&addition, others, pins, error))
        return false;
    pw_rules_after_addition(mirror, addition.commit, wheels);
    return pw_commit_all(mirror, error);
}
