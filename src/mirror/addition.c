#include "mirror/addition.h"

#include "base/stop.h"
#include "mirror/gather_evidence.h"
#include "mirror/planning.h"
#include "resolve/closure.h"

typedef struct {
    PwAdder *adder;
    PwCommit *commit;
    PwIndex *offered;     /* the index with the new wheels in it */
    PwEntryArray *wheels; /* those to plan for */
} Addition;

void pw_offer_free(PwOffer *offer)
{
    g_free(offer->path);
    g_clear_pointer(&offer->wheel, pw_entry_unref);
    g_clear_error(&offer->failure);
    g_free(offer);
}

PwAdder *pw_adder_new(PwMirror *mirror, GError **error)
{
    /* A copy of a local wheel is not worth resuming, so it is staged apart from the downloads. */
    g_autofree char *folder =
        pw_mirror_writes(mirror) ? pw_mirror_state_path(mirror->config, PW_INCOMING) : NULL;
    PwAdder adder = {mirror, .staged = pw_pool_new_scratch(mirror->config, folder, mirror->net,
                                                           mirror->opening.events, error)};
    return adder.staged ? g_memdup2(&adder, sizeof adder) : NULL;
}

void pw_adder_free(PwAdder *adder)
{
    g_clear_pointer(&adder->fetcher, pw_fetcher_free);
    pw_pool_free(adder->staged);
    g_free(adder);
}

PwOffer *pw_adder_stage(PwAdder *adder, const char *path, GError **error)
{
    PwOffer *offer = g_new0(PwOffer, 1);
    offer->path = g_strdup(path);
    offer->wheel = pw_pool_stage_local(adder->staged, path, &offer->failure);
    if (!pw_stop_check(error))
        g_clear_pointer(&offer, pw_offer_free);
    return offer;
}

PwOffer *pw_offer_peek(const char *path)
{
    PwOffer offer = {.wheel = pw_pool_peek_local(path)};
    offer.path = offer.wheel ? g_strdup(path) : NULL;
    return offer.wheel ? g_memdup2(&offer, sizeof offer) : NULL;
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
    if (twin && pw_proposal_is_new(proposal, twin) &&
        !g_str_equal(twin->file->sha256, wheel->file->sha256)) {
        pw_problems_add(proposal->problems, PW_PROBLEM_CHANGED_FILE, proposal->current->name,
                        wheel->name->project,
                        "%s is given twice, with other bytes; the first is taken",
                        wheel->name->text);
        return false;
    }
    g_autoptr(PwIndex) alone = pw_index_new(proposal->current->name);
    pw_index_put(alone, wheel);
    pw_gather_for_new_files(addition->adder->mirror, proposal->current, alone, false, evidence);
    return pw_gate_screen_wheel(proposal, evidence, wheel);
}

static void take_offer(Addition *addition, PwOffer *offer)
{
    PwProposal *proposal = addition->commit->proposal;
    PwEntry *wheel = offer->wheel;
    if (!wheel)
        pw_problems_add(proposal->problems, PW_PROBLEM_BAD_WHEEL, proposal->current->name, NULL,
                        "%s", offer->failure->message);
    offer->is_planned = wheel && passes_screening(addition, wheel);
    if (!offer->is_planned) {
        g_ptr_array_add(proposal->missed, g_path_get_basename(offer->path));
        return;
    }

    PwEntry *published = pw_index_find(proposal->current, wheel->name);
    if (!pw_proposal_is_new(proposal, wheel)) {
        if (installs_nowhere(addition->commit, published))
            pw_entry_array_add(addition->wheels, published);
    } else if (pw_index_find(addition->offered, wheel->name) == published) {
        pw_index_put(addition->offered, wheel);
        pw_entry_array_add(addition->wheels, wheel);
        pw_entry_array_add(proposal->named, wheel);
    }
}

static void set_preferences(const Addition *addition, PwResolveContext *context)
{
    context->guiding_pins = addition->commit->evidence->lists;
    context->preferred = addition->offered;
    context->blocked = addition->adder->mirror->blocked;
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
    PwAdder *adder = addition->adder;
    if (!adder->fetcher)
        adder->fetcher = pw_fetcher_new(adder->mirror, adder->mirror->opening.offline, error);
    if (!adder->fetcher)
        return false;
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(wheels);
    g_autoptr(PwPlanning) planning =
        pw_planning_for_commit(adder->fetcher, addition->commit, addition->offered, lists);
    set_preferences(addition, &planning->context);
    if (!pw_planning_run_one(adder->fetcher, planning, error))
        return false;
    PW_FOREACH(PwProblem, problem, planning->plan->problems)
        if (problem->code == PW_PROBLEM_GAP && problem->severity == PW_SEVERITY_ERROR) {
            g_autofree char *message = problem->message;
            problem->message =
                g_strconcat(message, "\n`add --allow-gaps` publishes it for those", NULL);
        }
    pw_proposal_add_plan(addition->commit->proposal, planning->plan);
    return true;
}

PwCommit *pw_adder_propose(PwAdder *adder, PwIndexRecord *record, const PwOffers *offers,
                           GError **error)
{
    g_autoptr(PwIndex) offered = pw_index_copy(record->index);
    g_autoptr(PwEntryArray) wheels = pw_entry_array_new();
    Addition addition = {adder, pw_commit_propose(adder->mirror, record, PW_PROPOSAL_ADD, NULL),
                         offered, wheels};
    PW_FOREACH(PwOffer, offer, offers)
        take_offer(&addition, offer);
    g_autoptr(PwFileArray) files = pw_entry_array_files(wheels);
    if (addition.commit->evidence->config->inspect &&
        !pw_inspector_read(adder->mirror->inspector, adder->staged, files, error))
        return NULL;
    g_autoptr(PwEntryArray) others = plan_from_index(&addition);
    if (others->len && !plan_from_upstream(&addition, others, error))
        return NULL;
    pw_commit_judge(adder->mirror, addition.commit);
    return addition.commit;
}

/* Adding the same bytes again does nothing, unless the pool's copy needs them. */
static bool is_damaged(const PwMirror *mirror, PwEntry *wheel)
{
    g_autoptr(PwFileArray) files = pw_file_array_borrowing();
    pw_file_array_append(files, wheel->file);
    g_autoptr(GPtrArray) faults = pw_pool_verify(mirror->pool, files);
    bool has_fault = g_ptr_array_index(faults, 0) != NULL;
    pw_events_note(mirror->opening.events, has_fault ? "restored %s" : "%s is published already",
                   wheel->name->text);
    return has_fault;
}

bool pw_adder_admit(PwAdder *adder, const PwCommit *commit, const PwOffers *offers, GError **error)
{
    const PwProposal *proposal = commit->proposal;
    g_autoptr(PwEntryArray) entries = pw_index_entries_not_in(proposal->next, proposal->current);
    PW_FOREACH(PwEntry, entry, entries)
        if (entry->origin == PW_ORIGIN_LOCAL && entry->yanked_here)
            pw_events_note(adder->mirror->opening.events,
                           "%s comes in yanked, as its release is in %s; `yank --undo` lifts that",
                           entry->name->text, proposal->next->name);
    PW_FOREACH(const PwOffer, offer, offers)
        if (offer->is_planned && !pw_proposal_is_new(proposal, offer->wheel) &&
            is_damaged(adder->mirror, offer->wheel))
            pw_entry_array_add(entries, offer->wheel);
    g_autoptr(PwFileArray) files = pw_entry_array_files(entries);
    return !pw_mirror_writes(adder->mirror) || pw_pool_admit(adder->staged, files, error);
}
