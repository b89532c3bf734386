#include "mirror/recover.h"

#include "base/batch.h"
#include "base/fs.h"
#include "base/lock.h"
#include "base/text.h"
#include "db/files.h"
#include "db/runs.h"
#include "mirror/commit.h"
#include "site/readback.h"

static GPtrArray *known_names(const PwMirror *mirror)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(PwIndexConfig, config, mirror->config->indexes)
        g_ptr_array_add(names, g_strdup(config->name));
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        const char *name = record->index->name;
        if (!pw_config_index(mirror->config, name))
            g_ptr_array_add(names, g_strdup(name));
    }
    pw_text_sort(names);
    return names;
}

/* A file that the pool has lost stays listed, so that it is fetched again. A sync remakes an alias.
 */
static void read_metadata(PwMirror *mirror, PwIndex *index)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    PW_FOREACH(PwEntry, entry, entries) {
        g_autoptr(PwLink) link = pw_link_for_file(entry->file);
        bool is_read = pw_db_recognize_link(mirror->db, link) ||
                       pw_pool_load_metadata(mirror->pool, link, NULL);
        if (!is_read && entry->origin == PW_ORIGIN_ALIAS) {
            pw_index_drop(index, entry);
            continue;
        }
        if (!is_read)
            link->metadata = pw_metadata_unknown(link->name->project, link->name->version);
        PwFile file = pw_link_file(link);
        g_autoptr(PwEntry) complete = pw_entry_with_file(entry, &file);
        pw_index_put(index, complete);
    }
}

static bool report_damage(PwMirror *mirror, const char *index, const GPtrArray *damage,
                          GError **error)
{
    PW_FOREACH(const char, text, damage) {
        if (pw_mirror_writes(mirror) && !mirror->opening.repair)
            return pw_fail(error, PW_ERROR_FAILED,
                           "the database does not know all of %s, and %s\n"
                           "`pinwheel verify --repair` rebuilds what can be read",
                           index, text);
        pw_problems_add(mirror->problems, PW_PROBLEM_DAMAGED_PAGE, index, NULL, "%s", text);
    }
    return true;
}

/* Without the lock, the tree may be ahead only because a sync has just moved it on. */
static bool can_compare_with_tree(const PwMirror *mirror)
{
    g_autofree char *lock = pw_mirror_state_path(mirror->config, "lock");
    return mirror->opening.access == PW_ACCESS_DRY_RUN ? !pw_lock_is_held(lock)
                                                       : mirror->opening.access != PW_ACCESS_READ;
}

static bool adopt_if_ahead(PwMirror *mirror, const char *name, GError **error)
{
    const char *root = mirror->config->root;
    PwIndexRecord *record = pw_mirror_record(mirror, name);
    unsigned known = record->index->snapshot;
    if (record->stored &&
        (pw_readback_snapshot(root, name) <= known || !can_compare_with_tree(mirror)))
        return true;
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PwIndex) found = pw_readback_index(root, name, damage, error);
    if (!found || !report_damage(mirror, name, damage, error))
        return false;
    if (!g_hash_table_size(found->projects) && !found->snapshot)
        return true;
    read_metadata(mirror, found);
    PwProposal *proposal = pw_commit_propose(mirror, record, PW_PROPOSAL_RECORD, NULL)->proposal;
    pw_index_free(proposal->edited);
    proposal->edited = g_steal_pointer(&found);
    mirror->was_rebuilt = true;
    pw_problems_add(mirror->problems, PW_PROBLEM_REBUILT_DATABASE, name, NULL,
                    "the database was lost or is older than the published %s, %s", name,
                    pw_mirror_writes(mirror)
                        ? "and has been rebuilt from it; the history in between is gone"
                        : "which is read in its place\n"
                          "`pinwheel verify --repair` rebuilds the database");
    return true;
}

static bool adopt_known(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) names = known_names(mirror);
    PW_FOREACH(char, name, names)
        if (!adopt_if_ahead(mirror, name, error))
            return false;
    return true;
}

static bool adopt_strays(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) known = known_names(mirror);
    g_autoptr(GPtrArray) names = pw_readback_find_indexes(mirror->config->root, error);
    PW_FOREACH(char, name, names)
        if (!g_ptr_array_find_with_equal_func(known, name, g_str_equal, NULL) &&
            !adopt_if_ahead(mirror, name, error))
            return false;
    return names != NULL;
}

static bool commit_adopted(PwMirror *mirror, GError **error)
{
    if (!mirror->commits->len)
        return true;
    if (pw_mirror_writes(mirror))
        pw_db_note_rebuild(mirror->db, mirror->run);
    bool committed = pw_commit_all(mirror, error);
    /* What was adopted is no change that this command made. */
    g_ptr_array_set_size(mirror->commits, 0);
    return committed;
}

static bool sweep(PwMirror *mirror, GError **error)
{
    g_autofree char *incoming = pw_mirror_state_path(mirror->config, PW_INCOMING);
    return pw_batch_sweep(mirror->config->root, error) &&
           pw_pool_sweep(mirror->pool, false, error) && pw_fs_remove_tree(incoming, error);
}

bool pw_recover(PwMirror *mirror, GError **error)
{
    bool is_new = !mirror->records->len;
    if ((pw_mirror_writes(mirror) && !sweep(mirror, error)) || !adopt_known(mirror, error))
        return false;
    if ((is_new || mirror->was_rebuilt) && !adopt_strays(mirror, error))
        return false;
    return commit_adopted(mirror, error) &&
           (!pw_mirror_writes(mirror) || pw_commit_render(mirror, true, error));
}

bool pw_recover_strays(PwMirror *mirror, GError **error)
{
    return adopt_strays(mirror, error) && commit_adopted(mirror, error);
}
