#include "ops/add.h"

#include "base/stop.h"
#include "mirror/gather_evidence.h"
#include "mirror/planning.h"
#include "resolve/closure.h"

typedef struct {
    PwMirror *mirror;
    PwPool *incoming;
    PwCommit *commit;
    PwIndex *offered;     /* the index with the new wheels in it */
    PwEntryArray *wheels; /* those to plan for */
} Addition;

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
static bool installs_nowhere(const PwCommit *commit, PwEntry *wheel)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    pw_pin_lists_add_single(lists, pw_pin_for_file(wheel->file, NULL));
    g_autoptr(PwPlan) plan = pw_closure_plan(commit->evidence->config, PW_RESOLVE_AS_PIP,
                                             commit->proposal->current, lists, NULL);
    return g_array_index(plan->outcomes, PwOutcome, 0).failed;
}

/* The gate has a first look, so that no other wheel comes to count on one that it refuses. */
static bool passes_screening(Addition *addition, PwEntry *wheel)
{
    PwProposal *proposal = addition->commit->proposal;
    PwEvidence *evidence = addition->commit->evidence;
    PwEntry *twin = pw_index_find(addition->offered, wheel->name);
    g_autoptr(PwIndex) alone = pw_index_new(proposal->current->name);
    pw_index_put(alone, wheel);
    pw_gather_for_new_files(addition->mirror, proposal->current, alone, false, evidence);
    if (twin)
        g_hash_table_insert(evidence->former_sha256, g_strdup(wheel->name->text),
                            g_strdup(twin->file->sha256));
    return pw_gate_screen_wheel(proposal, evidence, wheel);
}

static bool read_wheel(Addition *addition, const char *path, GError **error)
{
    PwProposal *proposal = addition->commit->proposal;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwEntry) wheel = pw_pool_stage_local(addition->incoming, path, &failure);
    if (!pw_stop_check(error))
        return false;
    if (!wheel)
        pw_problems_add(proposal->problems, PW_PROBLEM_BAD_WHEEL, proposal->current->name, NULL,
                        "%s", failure->message);
    if (!wheel || !passes_screening(addition, wheel)) {
        g_ptr_array_add(proposal->missed, g_path_get_basename(path));
        return true;
    }

    PwEntry *published = pw_index_find(proposal->current, wheel->name);
    if (published) {
        if (installs_nowhere(addition->commit, published))
            pw_entry_array_add(addition->wheels, published);
        return repair_if_damaged(addition, wheel, error);
    }
    if (!pw_index_find(addition->offered, wheel->name)) {
        pw_index_put(addition->offered, wheel);
        pw_entry_array_add(addition->wheels, wheel);
        pw_entry_array_add(proposal->named, wheel);
    }
    return true;
}

static void set_preferences(const Addition *addition, PwResolveContext *context)
{
    context->guiding_pins = addition->commit->evidence->lists;
    context->preferred = addition->offered;
    context->blocked = addition->mirror->blocked;
}

/* Plans the wheels that the index alone can serve, with no network. Returns the others. */
static PwEntryArray *plan_from_index(Addition *addition)
{
    PwResolveContext context = {PW_RESOLVE_AS_UV, addition->commit->evidence->config,
                                .published = addition->offered};
    set_preferences(addition, &context);
    g_autoptr(GPtrArray) all = pw_closure_lists_for(addition->wheels);
    g_autoptr(PwPlan) trial = pw_plan_make(&context, all);
    g_autoptr(PwEntryArray) served = pw_entry_array_new();
    PwEntryArray *others = pw_entry_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        bool lacks = pw_target_set_any(g_array_index(trial->outcomes, PwOutcome, i).lacking);
        pw_entry_array_add(lacks ? others : served, addition->wheels->pdata[i]);
    }
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(served);
    g_autoptr(PwPlan) plan = others->len ? pw_plan_make(&context, lists) : g_steal_pointer(&trial);
    if (served->len)
        pw_proposal_add_plan(addition->commit->proposal, plan);
    return others;
}

static bool plan_from_upstream(Addition *addition, const PwEntryArray *wheels, GError **error)
{
    PwMirror *mirror = addition->mirror;
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!fetcher)
        return false;
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(wheels);
    g_autoptr(PwPlanning) planning =
        pw_planning_for_commit(fetcher, addition->commit, addition->offered, lists);
    set_preferences(addition, &planning->context);
    if (!pw_planning_run_one(fetcher, planning, error))
        return false;
    PW_FOREACH(PwProblem, problem, planning->plan->problems)
        if (problem->code == PW_PROBLEM_GAP && problem->severity == PW_SEVERITY_ERROR) {
            g_autofree char *message = problem->message;
            problem->message = g_strconcat(message, "\n--allow-gaps publishes it for those", NULL);
        }
    pw_proposal_add_plan(addition->commit->proposal, planning->plan);
    return true;
}

static bool admit_accepted(const Addition *addition, GError **error)
{
    const PwProposal *proposal = addition->commit->proposal;
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(proposal->next, proposal->current);
    g_autoptr(PwFileArray) files = pw_entry_array_files(fresh);
    return !pw_mirror_writes(addition->mirror) || pw_pool_admit(addition->incoming, files, error);
}

bool pw_add(PwMirror *mirror, const PwIndexConfig *index, char **paths, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, index->name);
    if (!pw_commit_has_place(mirror, record))
        return true;
    /* A copy of a local wheel is not worth resuming, so it is staged apart from the downloads. */
    g_autofree char *folder =
        pw_mirror_writes(mirror) ? pw_mirror_state_path(mirror->config, PW_INCOMING) : NULL;
    g_autoptr(PwPool) incoming =
        pw_pool_new_scratch(mirror->config, folder, mirror->net, mirror->opening.events, error);
    if (!incoming)
        return false;
    g_autoptr(PwIndex) offered = pw_index_copy(record->index);
    g_autoptr(PwEntryArray) wheels = pw_entry_array_new();
    Addition addition = {mirror, incoming, pw_commit_propose(mirror, record, PW_PROPOSAL_ADD, NULL),
                         offered, wheels};
    for (char **path = paths; *path; path++)
        if (!read_wheel(&addition, *path, error))
            return false;

    g_autoptr(PwFileArray) files = pw_entry_array_files(wheels);
    if (index->inspect && !pw_inspector_read(mirror->inspector, incoming, files, error))
        return false;
    g_autoptr(PwEntryArray) others = plan_from_index(&addition);
    if (others->len && !plan_from_upstream(&addition, others, error))
        return false;
    pw_commit_judge(mirror, addition.commit);
    return admit_accepted(&addition, error);
}
