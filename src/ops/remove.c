#include "ops/remove.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"

bool pw_remove(PwMirror *mirror, const char *index, const char *requirement, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) entries =
        record ? pw_lookup_files(mirror, record->index, requirement, NULL, error) : NULL;
    if (!entries)
        return false;
    pw_lookup_add_aliases(record->index, entries);
    PwProposal *proposal = pw_commit_propose(mirror, record, PW_PROPOSAL_REMOVE, NULL)->proposal;
    PW_FOREACH(PwEntry, entry, entries)
        pw_index_drop(proposal->edited, entry);
    return true;
}
