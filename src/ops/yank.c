#include "ops/yank.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"

/* An alias follows its release, so it is the release that is yanked. */
static PwEntryArray *real_entries(const PwIndex *index, const PwEntryArray *entries)
{
    PwEntryArray *reals = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, entries) {
        g_autoptr(PwEntryArray) behind =
            pw_entry_alias_of(entry)
                ? pw_index_matching(index, entry->file->metadata->requires->pdata[0])
                : NULL;
        pw_entry_array_extend(reals, behind);
        if (!behind)
            pw_entry_array_add(reals, entry);
    }
    return reals;
}

bool pw_yank(PwMirror *mirror, const char *index, const char *requirement, const char *reason,
             GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) named =
        record ? pw_lookup_files(mirror, record->index, requirement, NULL, error) : NULL;
    if (!named)
        return false;
    g_autoptr(PwEntryArray) entries = real_entries(record->index, named);
    g_autofree char *text = reason ? g_utf8_make_valid(reason, -1) : NULL;
    PwProposal *proposal = pw_commit_propose(mirror, record, PW_PROPOSAL_YANK, NULL)->proposal;
    PW_FOREACH(PwEntry, entry, entries) {
        g_autoptr(PwEntry) changed = pw_entry_with_yanks(entry, text, entry->yanked_upstream);
        pw_index_put(proposal->edited, changed);
        if (!reason && entry->yanked_upstream)
            pw_problems_add(
                proposal->problems, PW_PROBLEM_YANKED_UPSTREAM, record->index->name,
                entry->name->project,
                "%s stays yanked, because upstream has yanked it\nan exact pin still installs it",
                entry->name->text);
    }
    return true;
}
