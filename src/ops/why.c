#include "ops/why.h"

#include "db/runs.h"
#include "mirror/lookup.h"
#include "mirror/pinned.h"
#include "resolve/closure.h"

void pw_why_clear(PwWhy *why)
{
    g_clear_pointer(&why->files, pw_entry_array_unref);
    g_clear_pointer(&why->reasons, g_ptr_array_unref);
}

/* Wheels that were added by hand, or whose pin has moved on, need things too. */
static void add_unpinned_reasons(PwMirror *mirror, PwWhy *why, const PwIndex *pinned)
{
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(why->index, why->files);
    g_autoptr(PwEntryArray) unpinned = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, dependents)
        if (!pw_index_find_release(pinned, entry->name))
            pw_entry_array_add(unpinned, entry);
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(unpinned);
    g_autoptr(PwPlan) plan = pw_closure_plan(pw_mirror_index_config(mirror, why->index->name),
                                             PW_RESOLVE_AS_PIP, why->index, lists, pinned);
    PW_FOREACH(const PwReason, reason, plan->reasons)
        if (reason->parent_project &&
            pw_entry_array_find_version(unpinned, reason->parent_project, reason->parent_version))
            pw_reasons_add(why->reasons, reason);
}

bool pw_why_read(PwMirror *mirror, const char *index, const char *project, PwWhy *why,
                 GError **error)
{
    const PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    why->index = record ? record->index : NULL;
    why->files = record ? pw_lookup_files(mirror, record->index, project, NULL, error) : NULL;
    if (!why->files)
        return false;
    g_autoptr(PwPlan) plan = pw_mirror_pinned(mirror, why->index);
    why->reasons = g_ptr_array_ref(plan->reasons);
    add_unpinned_reasons(mirror, why, plan->files);
    return pw_db_check(mirror->db, error);
}

char *pw_why_arrival(PwMirror *mirror, const PwWhy *why, const char *project, const char *version)
{
    const char *index = why->index->name;
    unsigned number = pw_db_first_snapshot_with(mirror->db, index, project, version);
    g_autoptr(GPtrArray) snapshots = pw_snapshots_new();
    PwSnapshot *snapshot = pw_db_load_snapshot_record(mirror->db, index, number);
    if (!snapshot)
        return g_strdup("was found in the published tree");
    g_ptr_array_add(snapshots, snapshot);
    return g_strdup_printf("came with `%s` in snapshot %u", snapshot->command, number);
}
