#include "ops/promote.h"

#include "db/reasons.h"
#include "mirror/commit.h"
#include "mirror/gather_evidence.h"
#include "mirror/lookup.h"
#include "mirror/pinned.h"
#include "resolve/closure.h"

static bool find_named(PwMirror *mirror, const PwIndex *source, char **requirements,
                       PwEntryArray *named, GPtrArray *lists, GError **error)
{
    for (; *requirements; requirements++) {
        g_autoptr(PwRequirement) requirement = NULL;
        g_autoptr(PwEntryArray) files =
            pw_lookup_files(mirror, source, *requirements, &requirement, error);
        if (!files)
            return false;
        g_autofree char *extras = g_strjoinv(",", requirement->extras);
        PW_FOREACH(PwEntry, entry, files)
            pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, extras));
        pw_entry_array_extend(named, files);
    }
    return true;
}

/* What the source's own pins chose is what was tested together, so that comes first. */
static PwPlan *plan_in_source(PwMirror *mirror, const PwIndex *source, const GPtrArray *lists)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, source->name);
    g_autoptr(PwPlan) pinned = pw_mirror_pinned(mirror, source);
    return pw_closure_plan(config, PW_RESOLVE_AS_PIP, source, lists, pinned->files);
}

static void propose_named(PwMirror *mirror, PwProposal *proposal, const PwIndex *source,
                          const GPtrArray *lists)
{
    g_autoptr(PwPlan) plan = plan_in_source(mirror, source, lists);
    /* These problems are about the source's targets. The gate judges by the destination's. */
    g_ptr_array_set_size(&plan->problems->untyped, 0);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        const PwPin *pin = outcome->pin;
        if (outcome->failed)
            pw_problems_add(plan->problems, PW_PROBLEM_MISSING_DEPENDENCY, NULL,
                            pin->requirement->project,
                            "%s is not promoted: it does not install from %s\n%s", pin->place,
                            source->name, outcome->failure);
        else if (!pw_target_set_any(outcome->wanted) &&
                 pw_proposal_is_new(proposal, pw_index_find(source, pin->only->name)))
            pw_index_put(proposal->edited, pw_index_find(source, pin->only->name));
    }
    pw_proposal_add_plan(proposal, plan);
}

static void propose_all(PwProposal *proposal, const PwIndex *source)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(source, proposal->current);
    PW_FOREACH(PwEntry, entry, fresh)
        pw_index_put(proposal->edited, entry);
}

static void copy_renames(PwMirror *mirror, PwProposal *proposal, const char *source)
{
    g_autoptr(GPtrArray) renames = pw_renames_new();
    pw_db_load_renames(mirror->db, source, renames);
    PW_FOREACH(const PwRename, rename, renames) {
        const PwEntryArray *entries = pw_index_project(proposal->next, rename->requested);
        if (pw_entry_array_find_version(entries, rename->requested, rename->version))
            pw_renames_add(proposal->renames, rename->requested, rename->resolved, rename->version,
                           rename->reason);
    }
}

/* A snapshot in an index of its own is a URL that never changes, not even by upstream's yanks. */
static void hold_without_pins(PwIndex *index)
{
    g_autoptr(GPtrArray) none = pw_pin_lists_new();
    g_free(index->hold);
    index->hold = pw_pin_lists_digest(none);
}

bool pw_promote(PwMirror *mirror, const char *reference, const PwIndexConfig *destination,
                char **requirements, GError **error)
{
    g_autoptr(PwIndex) source = pw_lookup_reference(mirror, reference, error);
    g_autoptr(PwEntryArray) named = pw_entry_array_new();
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    if (!source || !find_named(mirror, source, requirements, named, lists, error))
        return false;
    if (!g_hash_table_size(source->projects))
        return pw_fail(error, PW_ERROR_USAGE, "%s has no files to promote", reference);
    PwIndexRecord *record = pw_mirror_record(mirror, destination->name);
    if (!pw_commit_has_place(mirror, record))
        return true;

    PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_PROMOTE, NULL);
    PwProposal *proposal = commit->proposal;
    pw_gather_once_blocked(mirror, source->name, commit->evidence);
    commit->evidence->source_lists =
        pw_mirror_read_pins(mirror, pw_mirror_index_config(mirror, source->name), NULL);
    pw_entry_array_extend(proposal->named, named);
    if (named->len)
        propose_named(mirror, proposal, source, lists);
    else
        propose_all(proposal, source);
    commit->evidence->source = source;
    pw_commit_judge(mirror, commit);
    commit->evidence->source = NULL;
    if (!g_hash_table_size(record->index->projects) && strchr(reference, '@') &&
        !*destination->pins)
        hold_without_pins(proposal->next);
    copy_renames(mirror, proposal, source->name);
    return true;
}
