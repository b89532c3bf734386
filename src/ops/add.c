#include "ops/add.h"

#include "base/fs.h"
#include "base/stop.h"
#include "mirror/planning.h"
#include "mirror/rules.h"
#include "resolve/closure.h"
#include "resolve/follow.h"

typedef struct {
    PwMirror *mirror;
    const PwAddRequest *request;
    PwPool *incoming;
    PwCommit *commit;
    PwIndex *candidate;   /* the index with the new wheels in it */
    PwEntryArray *wheels; /* those to plan for */
} Addition;

static void refuse(Addition *addition, const char *path, const char *reason)
{
    g_autofree char *name = g_path_get_basename(path);
    pw_problems_add(addition->mirror->problems, PW_PROBLEM_BAD_WHEEL, addition->candidate->name,
                    NULL, "%s", reason);
    g_ptr_array_add(addition->commit->missed, g_steal_pointer(&name));
}

/* Adding the same bytes again does nothing, unless the pool's copy needs them. */
static bool repair_if_damaged(Addition *addition, PwEntry *wheel, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(PwFileArray) files = pw_file_array_borrowing();
    pw_file_array_append(files, wheel->file);
    g_autoptr(GPtrArray) faults = pw_pool_verify(mirror->pool, files);
    pw_events_note(mirror->opening.events,
                   faults->pdata[0] ? "restored %s" : "%s is published already", wheel->name->text);
    return !faults->pdata[0] || !pw_mirror_writes(mirror) ||
           pw_pool_admit(addition->incoming, files, error);
}

/* Whether a published wheel installs nowhere, as after a block of what it needs. */
static bool is_stranded(const Addition *addition, PwEntry *wheel)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    pw_pin_lists_add_single(lists, pw_pin_for_file(wheel->file, NULL));
    g_autoptr(PwPlan) plan =
        pw_closure_plan(addition->request->index, addition->commit->next, lists, NULL);
    return g_array_index(plan->outcomes, PwOutcome, 0).failed;
}

static bool read_wheel(Addition *addition, const char *path, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwEntry) wheel = pw_pool_stage_local(addition->incoming, path, &failure);
    if (!pw_stop_check(error))
        return false;
    if (!wheel) {
        refuse(addition, path, failure->message);
        return true;
    }
    PwProblem *problem = pw_planning_refusal(mirror, addition->candidate, wheel);
    g_autofree char *refusal = problem ? problem->message : NULL;
    g_free(problem);
    PwEntry *published = pw_index_find(addition->commit->next, wheel->name);
    if (refusal) {
        refuse(addition, path, refusal);
    } else if (published) {
        if (is_stranded(addition, published))
            pw_entry_array_add(addition->wheels, published);
        return repair_if_damaged(addition, wheel, error);
    } else if (!pw_index_find(addition->candidate, wheel->name)) {
        pw_index_put(addition->candidate, wheel);
        pw_entry_array_append(addition->wheels, g_steal_pointer(&wheel));
    }
    return true;
}

static void set_rules(const Addition *addition, PwResolveContext *context, const GPtrArray *pins)
{
    context->guiding_pins = pins;
    context->preferred = addition->candidate;
    context->blocked = addition->mirror->blocked;
    context->gaps_fail = !addition->request->allow_gaps;
    context->mixed_cuda_fails = addition->request->strict;
}

static void refuse_for_no_target(Addition *addition, PwEntry *wheel)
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
static PwEntryArray *plan_from_index(Addition *addition, const GPtrArray *pins)
{
    PwResolveContext context = {.mode = PW_RESOLVE_AS_PIP,
                                .config = addition->request->index,
                                .published = addition->candidate};
    set_rules(addition, &context, pins);
    g_autoptr(GPtrArray) all = pw_closure_lists_for(addition->wheels);
    g_autoptr(PwPlan) trial = pw_plan_make(&context, all);
    g_autoptr(GPtrArray) served = g_ptr_array_new();
    PwEntryArray *others = pw_entry_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const PwOutcome *outcome = &g_array_index(trial->outcomes, PwOutcome, i);
        if (!pw_target_set_any(outcome->wanted))
            refuse_for_no_target(addition, addition->wheels->pdata[i]);
        else if (pw_target_set_any(outcome->lacking))
            pw_entry_array_add(others, addition->wheels->pdata[i]);
        else
            g_ptr_array_add(served, all->pdata[i]);
    }
    g_autoptr(PwPlan) plan = pw_plan_make(&context, served);
    pw_commit_take_plan(addition->mirror, addition->commit, plan);
    return others;
}

static bool plan_from_upstream(Addition *addition, const PwEntryArray *wheels,
                               const GPtrArray *pins, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!fetcher)
        return false;
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(wheels);
    g_autoptr(PwPlanning) planning =
        pw_planning_new(fetcher, addition->request->index, addition->candidate, lists);
    set_rules(addition, &planning->context, pins);
    if (!pw_planning_run_one(fetcher, planning, error))
        return false;
    pw_commit_take_plan(mirror, addition->commit, planning->plan);
    return true;
}

static bool admit_accepted(const Addition *addition, GError **error)
{
    const PwCommit *commit = addition->commit;
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    g_autoptr(PwFileArray) files = pw_entry_array_files(fresh);
    return !pw_mirror_writes(addition->mirror) || pw_pool_admit(addition->incoming, files, error);
}

bool pw_add(PwMirror *mirror, const PwAddRequest *request, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, request->index->name);
    if (!pw_rules_have_place(mirror, record))
        return true;
    /* A copy of a local wheel is not worth resuming, so it is staged apart from the downloads. */
    g_autofree char *folder =
        pw_mirror_writes(mirror) ? pw_mirror_state_path(mirror->config, PW_INCOMING) : NULL;
    g_autoptr(PwPool) incoming =
        pw_pool_new_scratch(mirror->config, folder, mirror->net, mirror->opening.events, error);
    if (!incoming)
        return false;
    g_autoptr(PwIndex) candidate = pw_index_copy(record->index);
    g_autoptr(PwEntryArray) wheels = pw_entry_array_new();
    Addition addition = {mirror,    request, incoming, pw_commit_propose(mirror, record),
                         candidate, wheels};
    for (char **path = request->paths; *path; path++)
        if (!read_wheel(&addition, *path, error))
            return false;

    g_autoptr(GPtrArray) pins = pw_mirror_read_pins(mirror, request->index, NULL);
    g_autoptr(PwEntryArray) others = plan_from_index(&addition, pins);
    if (others->len && !plan_from_upstream(&addition, others, pins, error))
        return false;
    pw_rules_after_addition(mirror, addition.commit, wheels);
    return admit_accepted(&addition, error) && pw_commit_all(mirror, error);
}
