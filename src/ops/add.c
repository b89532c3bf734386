#include "ops/add.h"

#include "base/fs.h"
#include "base/stop.h"
#include "ops/planning.h"
#include "ops/rules.h"
#include "resolve/closure.h"
#include "resolve/follow.h"

/* A copy of a local wheel is not worth resuming, so it is staged apart from the downloads, in a
 * folder that goes as a whole. */
typedef struct {
    PwConfig config;
    PwPool *pool;
} Incoming;

static bool open_incoming(Incoming *incoming, const PwMirror *mirror, GError **error)
{
    incoming->config = *mirror->config;
    incoming->config.state = pw_mirror_state_path(mirror->config, PW_INCOMING);
    incoming->pool = pw_pool_new(&incoming->config, mirror->net, mirror->opening.events);
    return pw_fs_make_dirs(incoming->config.state, error);
}

static void clear_incoming(Incoming *incoming)
{
    pw_pool_free(incoming->pool);
    pw_fs_remove_tree(incoming->config.state, NULL);
    g_free(incoming->config.state);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Incoming, clear_incoming)

typedef struct {
    PwMirror *mirror;
    const PwAddRequest *request;
    PwPool *incoming;
    PwCommit *commit;
    PwIndex *candidate; /* the index with the new wheels in it */
    GPtrArray *wheels;  /* those to plan for */
} Addition;

static void refuse(Addition *addition, const char *path, const char *reason)
{
    g_autofree char *name = g_path_get_basename(path);
    pw_problems_add(addition->mirror->problems, PW_SEVERITY_ERROR, addition->candidate->name, "%s",
                    reason);
    g_ptr_array_add(addition->commit->missed, g_steal_pointer(&name));
}

/* Adding the same bytes again does nothing, unless the pool's copy needs them. */
static bool mend_if_damaged(Addition *addition, PwFile *wheel, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, wheel);
    g_autoptr(GPtrArray) faults = pw_pool_verify(mirror->pool, files);
    pw_events_note(mirror->opening.events,
                   faults->pdata[0] ? "restored %s" : "%s is published already", wheel->name->text);
    return !faults->pdata[0] || !mirror->run || pw_pool_admit(addition->incoming, files, error);
}

/* Whether a published wheel installs nowhere, as after a block of what it needs. */
static bool is_stranded(const Addition *addition, const PwFile *wheel)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    pw_pin_lists_add_single(lists, pw_pin_for_file(wheel, NULL));
    g_autoptr(PwPlan) plan =
        pw_closure_plan(addition->request->index, addition->commit->next, lists, NULL);
    return g_array_index(plan->outcomes, PwOutcome, 0).failed;
}

static bool read_wheel(Addition *addition, const char *path, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwFile) wheel = pw_pool_stage_local(addition->incoming, path, &failure);
    if (!pw_stop_check(error))
        return false;
    if (!wheel) {
        refuse(addition, path, failure->message);
        return true;
    }
    g_autofree char *refusal = pw_planning_refusal(mirror, addition->candidate, wheel);
    const PwFile *published = pw_index_find(addition->commit->next, wheel->name);
    if (refusal) {
        refuse(addition, path, refusal);
    } else if (published) {
        if (is_stranded(addition, published))
            g_ptr_array_add(addition->wheels, pw_file_ref(published));
        return mend_if_damaged(addition, wheel, error);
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

static bool admit_accepted(const Addition *addition, GError **error)
{
    const PwCommit *commit = addition->commit;
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
    return !addition->mirror->run || pw_pool_admit(addition->incoming, fresh, error);
}

bool pw_add(PwMirror *mirror, const PwAddRequest *request, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, request->index->name);
    if (!pw_rules_have_place(mirror, record))
        return true;
    g_auto(Incoming) incoming = {0};
    if (!open_incoming(&incoming, mirror, error))
        return false;
    g_autoptr(PwIndex) candidate = pw_index_copy(record->index);
    g_autoptr(GPtrArray) wheels = pw_file_array_new();
    Addition addition = {mirror,    request, incoming.pool, pw_commit_propose(mirror, record),
                         candidate, wheels};
    for (char **path = request->paths; *path; path++)
        if (!read_wheel(&addition, *path, error))
            return false;

    g_autoptr(GPtrArray) pins = pw_mirror_read_pins(mirror, request->index, NULL);
    g_autoptr(GPtrArray) others = plan_from_index(&addition, pins);
    if (others->len && !plan_from_upstream(&addition, others, pins, error))
        return false;
    pw_rules_after_addition(mirror, addition.commit, wheels);
    return admit_accepted(&addition, error) && pw_commit_all(mirror, error);
}
