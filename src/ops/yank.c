#include "ops/yank.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"
#include "resolve/closure.h"

/* An alias follows its release, so it is the release that is yanked. */
static PwEntryArray *real_entries(const PwIndex *index, const PwEntryArray *entries)
{
    PwEntryArray *reals = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, entries) {
        g_autoptr(PwEntryArray) behind =
            pw_entry_alias_of(entry) ? pw_index_real_entries(index, entry) : NULL;
        pw_entry_array_extend(reals, behind);
        if (!behind)
            pw_entry_array_add(reals, entry);
    }
    return reals;
}

static void set_yank(PwIndex *index, PwEntry *entry, const char *reason)
{
    g_autoptr(PwEntry) changed = pw_entry_with_yanks(entry, reason, entry->yanked_upstream);
    pw_index_put(index, changed);
}

/* A dependent is yanked with its dependency's reason, and an undo recognises it by that. */
static bool shares_reason(const PwEntryArray *named, PwEntry *entry)
{
    PW_FOREACH(PwEntry, other, entry->yanked_here ? named : NULL)
        if (g_strcmp0(other->yanked_here, entry->yanked_here) == 0)
            return true;
    return false;
}

/* PwBreakage for the wheels that install with the named files, and not without them. */
static GPtrArray *find_dependents(const PwCommit *commit, bool undoes)
{
    const PwProposal *proposal = commit->proposal;
    g_autoptr(PwIndex) with = pw_index_copy(proposal->current);
    g_autoptr(PwEntryArray) entries = pw_index_entries(with);
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_entry_alias_of(entry) || (undoes && shares_reason(proposal->named, entry)))
            set_yank(with, entry, NULL);
    g_autoptr(PwIndex) without = pw_index_copy(with);
    PW_FOREACH(PwEntry, entry, proposal->named) {
        set_yank(with, entry, NULL);
        pw_index_drop(without, entry);
    }
    return pw_closure_breakages(commit->evidence->config, with, without);
}

static void change_dependents(const PwCommit *commit, const char *reason)
{
    PwProposal *proposal = commit->proposal;
    g_autoptr(GPtrArray) dependents = find_dependents(commit, !reason);
    PW_FOREACH(const PwBreakage, dependent, dependents) {
        PwEntry *entry = pw_index_find(proposal->current, dependent->entry->name);
        if (reason ? !entry->yanked_here : shares_reason(proposal->named, entry))
            set_yank(proposal->edited, entry, reason);
    }
}

bool pw_yank(PwMirror *mirror, const char *index, char **names, const char *reason,
             bool with_dependents, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) named =
        record ? pw_lookup_named_files(mirror, record->index, names, error) : NULL;
    if (!named)
        return false;
    g_autoptr(PwEntryArray) entries = real_entries(record->index, named);
    g_autofree char *text = reason ? g_utf8_make_valid(reason, -1) : NULL;
    PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_YANK, NULL);
    PwProposal *proposal = commit->proposal;
    pw_entry_array_extend(proposal->named, entries);
    PW_FOREACH(PwEntry, entry, entries) {
        set_yank(proposal->edited, entry, text);
        if (!reason && entry->yanked_upstream)
            pw_problems_add(
                proposal->problems, PW_PROBLEM_YANKED_UPSTREAM, record->index->name,
                entry->name->project,
                "%s stays yanked, because upstream has yanked it\nan exact pin still installs it",
                entry->name->text);
    }
    if (with_dependents)
        change_dependents(commit, text);
    return true;
}
