#include "mirror/adopt.h"

#include "base/text.h"
#include "db/files.h"
#include "db/runs.h"
#include "db/unlisted.h"
#include "mirror/commit.h"
#include "site/purged.h"
#include "site/readback.h"

/* A file that the pool has lost stays listed, to be fetched again. A sync remakes an alias. */
static void read_metadata(PwDb *db, const PwPool *pool, PwIndex *index)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    PW_FOREACH(PwEntry, entry, entries) {
        g_autoptr(PwLink) link = pw_link_for_file(entry->file);
        bool is_read = pw_db_recognize_link(db, link) || pw_pool_load_metadata(pool, link, NULL);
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

/* A yank or a hold on either side stands. Of two files with one name, the database's stays. */
static void merge_into(PwIndex *found, const PwIndex *known)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(known);
    PW_FOREACH(PwEntry, entry, entries) {
        PwEntry *twin = pw_index_find(found, entry->name) ?: entry;
        g_autoptr(PwEntry) merged =
            pw_entry_with_yanks(entry, entry->yanked_here ?: twin->yanked_here,
                                entry->yanked_upstream ?: twin->yanked_upstream);
        pw_index_put(found, merged);
    }
    if (known->hold)
        pw_text_set(&found->hold, known->hold);
}

static bool is_same(const PwIndex *found, const PwIndex *known)
{
    g_autoptr(PwEntryArray) lefts = pw_index_entries(found);
    g_autoptr(PwEntryArray) rights = pw_index_entries(known);
    for (PwEntryMerge both = {.lefts = lefts, .rights = rights}; pw_entry_merge_next(&both);)
        if (!both.left || !both.right ||
            !g_str_equal(both.left->file->sha256, both.right->file->sha256) ||
            g_strcmp0(pw_entry_yanked(both.left), pw_entry_yanked(both.right)) != 0)
            return false;
    return found->snapshot == known->snapshot && g_strcmp0(found->hold, known->hold) == 0;
}

bool pw_adopt_index(PwMirror *mirror, PwTree *tree, const char *name, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, name);
    const PwIndex *known = record->index;
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PwIndex) found = pw_readback_index(tree->top, name, damage, error);
    if (!found || !report_damage(mirror, name, damage, error))
        return false;
    bool has_page = pw_readback_has_index(tree->top, name);
    bool is_older = found->snapshot && found->snapshot < known->snapshot;
    tree->has_damage |= damage->len || (found->snapshot && !has_page);
    if (!has_page && !g_hash_table_size(found->projects) && !found->snapshot) {
        tree->is_exact &= !g_hash_table_size(known->projects);
        return true;
    }
    read_metadata(mirror->db, tree->pool, found);
    if (!tree->is_exact || !has_page || damage->len || is_older) {
        tree->is_exact = false;
        merge_into(found, known);
    } else if (!found->snapshot) {
        pw_text_set(&found->hold, known->hold);
    }
    found->snapshot = MAX(found->snapshot, known->snapshot);
    if (record->stored && is_same(found, known))
        return true;
    PwProposal *proposal = pw_commit_propose(mirror, record, PW_PROPOSAL_RECORD, NULL)->proposal;
    pw_index_free(proposal->edited);
    proposal->edited = g_steal_pointer(&found);
    pw_problems_add(mirror->problems, PW_PROBLEM_REBUILT_DATABASE, name, NULL,
                    "the database was lost or is older than %s in %s, %s", name, tree->title,
                    pw_mirror_writes(mirror)
                        ? "and has been rebuilt from it; the history in between is gone"
                        : "which is read in its place\n"
                          "`pinwheel verify --repair` rebuilds the database");
    return true;
}

bool pw_adopt_commit(PwMirror *mirror, const PwTree *tree, const PwRevision *revision,
                     GError **error)
{
    mirror->was_rebuilt = true;
    pw_purged_read(tree->top, mirror->blocked->bans);
    if (!mirror->commits->len)
        pw_problems_add(mirror->problems, PW_PROBLEM_REBUILT_DATABASE, NULL, NULL,
                        "the database is older than %s, but has all that is published there",
                        tree->title);
    if (pw_mirror_writes(mirror)) {
        pw_db_note_rebuild(mirror->db, mirror->run);
        pw_db_forget_collected(mirror->db);
    }
    bool is_committed = pw_commit_all(mirror, error);
    /* What was adopted is no change that this command made. */
    g_ptr_array_set_size(mirror->commits, 0);
    if (!is_committed || !revision || !pw_mirror_writes(mirror))
        return is_committed;
    pw_db_begin(mirror->db);
    pw_db_adopt_revision(mirror->db, mirror->run, revision, tree->is_exact);
    return pw_db_commit(mirror->db, error);
}
