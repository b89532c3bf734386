#include "ops/rollback.h"

#include "mirror/commit.h"
#include "mirror/lookup.h"

static PwIndex *find_target(PwMirror *mirror, const PwIndexRecord *record, const char *snapshot,
                            GError **error)
{
    if (snapshot && g_str_equal(snapshot + (*snapshot == '@'), "0"))
        return pw_index_new(record->index->name);
    if (snapshot)
        return pw_lookup_snapshot(mirror, record, snapshot, error);
    g_autoptr(PwIndex) previous = pw_db_step_back(mirror->db, record->index);
    if (previous->snapshot)
        return g_steal_pointer(&previous);
    const char *name = record->index->name;
    g_autofree char *advice = g_strdup_printf("\n`pinwheel rollback %s 0` empties it", name);
    pw_fail(error, PW_ERROR_USAGE, "%s has no earlier snapshot to go back to%s", name,
            g_hash_table_size(record->index->projects) ? advice : "");
    return NULL;
}

bool pw_rollback(PwMirror *mirror, const char *index, const char *snapshot, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwIndex) target = record ? find_target(mirror, record, snapshot, error) : NULL;
    if (!target)
        return false;
    if (!pw_commit_has_place(mirror, record))
        return true;

    PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_ROLLBACK, NULL);
    PwIndex *edited = commit->proposal->edited;
    const GPtrArray *lists = commit->evidence->lists;
    g_hash_table_unref(edited->projects);
    edited->projects = g_hash_table_ref(target->projects);
    g_free(edited->hold);
    edited->hold = lists->len ? pw_pin_lists_digest(lists) : NULL;
    return true;
}
