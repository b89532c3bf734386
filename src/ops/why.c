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

static bool is_newest(const PwIndex *index, const PwFilename *name)
{
    const PwEntryArray *entries = pw_index_project(index, name->project);
    return pw_filename_same_release(entries->pdata[entries->len - 1]->name, name);
}

/* Whether a dependency that gives no version gets this release. */
static bool is_first_choice(const PwWhy *why, const PwIndex *pinned, const PwFilename *name)
{
    return is_newest(pw_index_project(pinned, name->project) ? pinned : why->index, name);
}

/* Adds the plan's reasons whose parent no pin installs. `seen` keeps each from being added twice.
 */
static void add_reasons(PwWhy *why, const PwPlan *plan, const PwIndex *pinned, GHashTable *seen)
{
    PW_FOREACH(const PwReason, reason, plan->reasons)
        if (reason->parent_project &&
            !pw_index_find_version(pinned, reason->parent_project, reason->parent_version) &&
            g_hash_table_add(seen, g_strjoin(" ", reason->version, reason->requirement,
                                             reason->parent_project, reason->parent_version, NULL)))
            pw_reasons_add(why->reasons, reason);
}

/* A plan for each wheel of a long chain would cost the square of its length. One plan for them all
 * tells the same, as long as it has only first choices; else this is NULL. */
static PwPlan *plan_together(const PwIndexConfig *config, const PwWhy *why, const PwIndex *pinned,
                             const PwEntryArray *wheels)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    PwPinList *list = pw_pin_list_new(why->index->name);
    g_ptr_array_add(lists, list);
    PW_FOREACH(PwEntry, wheel, wheels)
        g_ptr_array_add(list->pins, pw_pin_for_file(wheel->file, NULL));
    g_autoptr(PwPlan) plan = pw_closure_plan(config, PW_RESOLVE_AS_PIP, why->index, lists, pinned);
    g_autoptr(PwEntryArray) chosen = pw_index_entries(plan->files);
    PW_FOREACH(PwEntry, entry, chosen)
        if (!is_first_choice(why, pinned, entry->name))
            return NULL;
    return g_steal_pointer(&plan);
}

/* Wheels that were added, or whose pin has moved on, have dependencies too. */
static void add_unpinned_reasons(PwMirror *mirror, PwWhy *why, const PwIndex *pinned)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, why->index->name);
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(why->index, why->files);
    g_autoptr(PwEntryArray) unpinned = pw_entry_array_new();
    g_autoptr(PwEntryArray) first_choices = pw_entry_array_new();
    g_autoptr(PwEntryArray) others = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, dependents) {
        if (pw_index_find_release(pinned, entry->name))
            continue;
        pw_entry_array_add(unpinned, entry);
        pw_entry_array_add(is_first_choice(why, pinned, entry->name) ? first_choices : others,
                           entry);
    }
    g_autoptr(PwPlan) joint = plan_together(config, why, pinned, first_choices);
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(joint ? others : unpinned);
    g_autoptr(PwPlan) plan = pw_closure_plan(config, PW_RESOLVE_AS_PIP, why->index, lists, pinned);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_reasons(why, plan, pinned, seen);
    if (joint)
        add_reasons(why, joint, pinned, seen);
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
