#include "ops/retire.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"

bool pw_retire(PwMirror *mirror, const char *index, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    if (!record)
        return false;
    const char *name = record->index->name;
    if (pw_config_index(mirror->config, name))
        return pw_fail(error, PW_ERROR_USAGE,
                       "%s is still in the config, so the next sync would publish it again\n"
                       "take [index %s] out of %s first",
                       name, name, mirror->config->path);
    if (record->retired) {
        pw_events_note(mirror->opening.events, "%s is retired already", name);
        return true;
    }
    PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_RECORD, NULL);
    PwIndex *edited = commit->proposal->edited;
    g_hash_table_remove_all(edited->projects);
    g_clear_pointer(&edited->hold, g_free);
    /* Even an empty index gets a snapshot for this: the pages follow snapshots. */
    edited->snapshot++;
    commit->retires = true;
    return true;
}
