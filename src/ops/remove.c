#include "ops/remove.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"
#include "resolve/closure.h"

/* An alias leaves with the last file that it stands for. */
static void drop_aliases(PwProposal *proposal)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(proposal->edited);
    PW_FOREACH(PwEntry, entry, entries) {
        if (!pw_entry_alias_of(entry))
            continue;
        g_autoptr(PwEntryArray) before = pw_index_real_entries(proposal->current, entry);
        g_autoptr(PwEntryArray) after = pw_index_real_entries(proposal->edited, entry);
        if (before->len && !after->len)
            pw_index_drop(proposal->edited, entry);
    }
}

/* A dropped dependent may have dependents of its own, so this repeats until nothing breaks. */
static void drop_dependents(const PwIndexConfig *config, PwProposal *proposal)
{
    for (bool has_dropped = true; has_dropped;) {
        g_autoptr(GPtrArray) breakages =
            pw_closure_breakages(config, proposal->current, proposal->edited);
        PW_FOREACH(const PwBreakage, breakage, breakages)
            pw_index_drop(proposal->edited, breakage->entry);
        has_dropped = breakages->len > 0;
    }
}

bool pw_remove(PwMirror *mirror, const char *index, char **names, bool with_dependents,
               GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) entries =
        record ? pw_lookup_named_files(mirror, record->index, names, error) : NULL;
    if (!entries)
        return false;
    PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_REMOVE, NULL);
    PW_FOREACH(PwEntry, entry, entries)
        pw_index_drop(commit->proposal->edited, entry);
    if (with_dependents)
        drop_dependents(commit->evidence->config, commit->proposal);
    drop_aliases(commit->proposal);
    return true;
}
