#include "mirror/commit.h"

#include "base/stop.h"
#include "base/workers.h"
#include "db/reasons.h"
#include "model/alias.h"
#include "site/pages.h"

static bool is_open(const PwCommit *commit)
{
    return commit->before == NULL;
}

PwCommit *pw_commit_propose(PwMirror *mirror, PwIndexRecord *record)
{
    PW_FOREACH(PwCommit, commit, mirror->commits)
        if (commit->record == record && is_open(commit))
            return commit;
    PwCommit *commit = g_new(PwCommit, 1);
    *commit = (PwCommit){.record = record,
                         .next = pw_index_copy(record->index),
                         .renames = pw_renames_new(),
                         .missed = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(mirror->commits, commit);
    return commit;
}

void pw_commit_free(PwCommit *commit)
{
    g_clear_pointer(&commit->before, pw_index_free);
    pw_index_free(commit->next);
    g_ptr_array_unref(commit->renames);
    g_clear_pointer(&commit->reasons, g_ptr_array_unref);
    g_ptr_array_unref(commit->missed);
    g_free(commit);
}

void pw_commit_take_plan(PwMirror *mirror, PwCommit *commit, const PwPlan *plan)
{
    g_autoptr(PwEntryArray) files = pw_index_entries_not_in(plan->files, commit->next);
    PW_FOREACH(PwEntry, entry, files)
        pw_index_put(commit->next, entry);
    PW_FOREACH(const PwRename, rename, plan->renames)
        pw_renames_add(commit->renames, rename->requested, rename->resolved, rename->version,
                       rename->reason);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        const PwPin *pin = outcome->pin;
        if (outcome->failed)
            g_ptr_array_add(commit->missed,
                            pin->only
                                ? g_strdup(pin->place)
                                : g_strdup_printf("%s (%s)", pin->requirement->text, pin->place));
    }
    pw_problems_add_all(mirror->problems, plan->problems, commit->next->name);
}

static bool stage_alias(PwMirror *mirror, PwEntry *entry, GError **error)
{
    if (!pw_entry_alias_of(entry) || pw_pool_has(mirror->pool, entry->file))
        return true;
    g_autoptr(GBytes) bytes = pw_alias_bytes(entry);
    return pw_pool_stage_bytes(mirror->pool, entry->file, bytes, error);
}

static PwEntryArray *fresh_files(const GPtrArray *commits)
{
    PwEntryArray *files = pw_entry_array_new();
    PW_FOREACH(const PwCommit, commit, commits) {
        g_autoptr(PwEntryArray) fresh =
            pw_index_entries_not_in(commit->next, commit->record->index);
        pw_entry_array_extend(files, fresh);
    }
    return files;
}

/* An alias can also come back from the tree, with no plan to give its reason. */
static void store_renames(PwDb *db, const PwCommit *commit)
{
    for (unsigned i = 0; i < commit->renames->len; i++)
        pw_db_store_rename(db, commit->next->name, commit->renames->pdata[i]);
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    PW_FOREACH(PwEntry, entry, fresh) {
        PwRename rename = {entry->name->project, (char *)pw_entry_alias_of(entry),
                           (char *)pw_version_text(entry->name->version),
                           "its alias was published"};
        if (rename.resolved)
            pw_db_store_rename(db, commit->next->name, &rename);
    }
}

static void mark_blocked(PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(PwEntryArray) gone = pw_index_entries_not_in(commit->record->index, commit->next);
    PW_FOREACH(PwEntry, entry, gone)
        if (pw_block_list_match_entry(mirror->blocked, entry))
            pw_db_mark_blocked(mirror->db, commit->next, entry);
}

/* A sync or an addition can complete an index. A yank in a half-filled one does not. */
static bool fills(const PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    return (commit->reasons || fresh->len) && !pw_mirror_has_errors(mirror, commit->next->name);
}

static PwIndexRecord next_record(const PwMirror *mirror, const PwCommit *commit)
{
    PwIndexRecord record = *commit->record;
    bool has_files = g_hash_table_size(commit->next->projects) > 0;
    record.filled = has_files && (record.filled || fills(mirror, commit));
    record.retired = commit->retires;
    record.stored = true;
    return record;
}

typedef struct {
    PwMirror *mirror;
    const GPtrArray *commits;
} Transaction;

static void write_rows(void *data)
{
    PwMirror *mirror = ((Transaction *)data)->mirror;
    const GPtrArray *commits = ((Transaction *)data)->commits;
    PW_FOREACH(PwCommit, commit, commits) {
        PwIndexRecord record = next_record(mirror, commit);
        pw_db_store_index(mirror->db, mirror->run, &record, commit->next);
        store_renames(mirror->db, commit);
        mark_blocked(mirror, commit);
        if (commit->reasons)
            pw_db_store_reasons(mirror->db, commit->next->name, commit->reasons);
    }
}

/* A worker writes the rows while the files move into the pool. They are committed only after. */
static bool store(PwMirror *mirror, const GPtrArray *commits, GError **error)
{
    g_autoptr(PwEntryArray) files = fresh_files(commits);
    PW_FOREACH(PwEntry, entry, files)
        if (!stage_alias(mirror, entry, error))
            return false;
    Transaction transaction = {mirror, commits};
    g_autoptr(PwWorkers) workers = pw_workers_new(NULL, NULL);
    pw_db_begin(mirror->db);
    pw_workers_submit(workers, (PwTask){write_rows, .data = &transaction});
    g_autoptr(PwFileArray) stored = pw_entry_array_files(files);
    bool is_admitted = pw_pool_admit(mirror->pool, stored, error);
    pw_workers_wait(workers);
    if (!is_admitted)
        pw_db_roll_back(mirror->db);
    return is_admitted && pw_db_commit(mirror->db, error);
}

static bool render_index(PwMirror *mirror, PwIndexRecord *record, GError **error)
{
    const PwIndex *index = record->index;
    const char *root = mirror->config->root;
    bool is_behind = record->rendered != index->snapshot;
    if (mirror->tree_scan && pw_tree_scan_pages_are_current(mirror->tree_scan, index))
        return true;
    g_autoptr(PwIndex) shown = NULL;
    if (is_behind)
        shown = record->rendered ? pw_db_load_snapshot(mirror->db, index->name, record->rendered)
                                 : pw_index_new(index->name);
    if (!pw_db_check(mirror->db, error))
        return false;
    if (record->retired ? is_behind && !pw_pages_remove(root, shown, error)
                        : !pw_pages_render(root, shown, index, error))
        return false;
    pw_db_mark_rendered(mirror->db, index);
    record->rendered = index->snapshot;
    return pw_db_check(mirror->db, error);
}

bool pw_commit_render(PwMirror *mirror, bool only_if_behind, GError **error)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records)
        if (record->stored && (!only_if_behind || record->rendered != record->index->snapshot) &&
            !render_index(mirror, record, error))
            return false;
    mirror->is_rendered = !only_if_behind;
    return true;
}

bool pw_commit_all(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    for (unsigned i = 0; i < mirror->commits->len; i++)
        if (is_open(mirror->commits->pdata[i]))
            g_ptr_array_add(commits, mirror->commits->pdata[i]);
    /* A failed query gives an empty result, which no change may rest on. */
    if (!pw_db_check(mirror->db, error) || !pw_stop_check(error))
        return false;
    if (pw_mirror_writes(mirror) && !store(mirror, commits, error))
        return false;
    PW_FOREACH(PwCommit, commit, commits) {
        commit->before = commit->record->index;
        *commit->record = next_record(mirror, commit);
        commit->record->index = pw_index_copy(commit->next);
    }
    return !pw_mirror_writes(mirror) || pw_commit_render(mirror, false, error);
}
