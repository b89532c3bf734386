#include "ops/rollback.h"

#include "mirror/lookup.h"
#include "mirror/rules.h"
#include "resolve/closure.h"

static PwIndex *find_target(PwMirror *mirror, const PwIndexRecord *record, const char *snapshot,
                            GError **error)
{
    if (snapshot)
        return pw_lookup_snapshot(mirror, record, snapshot, error);
    g_autoptr(PwIndex) previous = pw_db_step_back(mirror->db, record->index);
    if (previous->snapshot)
        return g_steal_pointer(&previous);
    pw_fail(error, PW_ERROR_USAGE, "%s has no earlier snapshot to go back to", record->index->name);
    return NULL;
}

static bool breaks_what_stays(PwMirror *mirror, const PwCommit *commit)
{
    const PwIndex *current = commit->record->index;
    g_autoptr(GPtrArray) breakages =
        pw_closure_breakages(pw_mirror_index_config(mirror, current->name), current, commit->next);
    PW_FOREACH(PwBreakage, breakage, breakages)
        if (pw_index_find(current, breakage->entry->name))
            return true;
    return false;
}

bool pw_rollback(PwMirror *mirror, const char *index, const char *snapshot, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwIndex) target = record ? find_target(mirror, record, snapshot, error) : NULL;
    if (!target)
        return false;
    if (!pw_rules_have_place(mirror, record))
        return true;
    PwCommit *commit = pw_commit_propose(mirror, record);
    g_hash_table_unref(commit->next->projects);
    commit->next->projects = g_hash_table_ref(target->projects);

    /* Taking the new files away without the old ones in their place would break installs. */
    if (pw_rules_screen_returning(mirror, commit, PW_SEVERITY_WARNING) > 0)
        return pw_fail(error, PW_ERROR_FAILED,
                       "%s stays as it is, since snapshot %u cannot be had whole\n"
                       "to fetch the old releases again, pin them and sync",
                       target->name, target->snapshot);
    pw_rules_leave_out_broken(mirror, commit, target->name);
    if (pw_mirror_has_errors(mirror, target->name) && breaks_what_stays(mirror, commit))
        return pw_fail(error, PW_ERROR_FAILED,
                       "%s stays as it is, since snapshot %u would break a wheel that installs now",
                       target->name, target->snapshot);
    const PwIndexConfig *config = pw_mirror_index_config(mirror, target->name);
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, NULL);
    g_free(commit->next->hold);
    commit->next->hold = lists->len ? pw_pin_lists_digest(lists) : NULL;
    return pw_commit_all(mirror, error);
}
