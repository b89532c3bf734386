#include "ops/commit.h"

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
    for (unsigned i = 0; i < mirror->commits->len; i++) {
        PwCommit *commit = mirror->commits->pdata[i];
        if (commit->record == record && is_open(commit))
            return commit;
    }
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
    g_autoptr(GPtrArray) files = pw_index_files_not_in(plan->files, commit->next);
    for (unsigned i = 0; i < files->len; i++)
        pw_index_put(commit->next, files->pdata[i]);
    for (unsigned i = 0; i < plan->renames->len; i++) {
        const PwRename *rename = plan->renames->pdata[i];
        pw_renames_add(commit->renames, rename->requested, rename->resolved, rename->version,
                       rename->reason);
    }
    for (unsigned i = 0; i < plan->outcomes->len; i++) {
        const PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, i);
        const PwPin *pin = outcome->pin;
        if (outcome->failed)
            g_ptr_array_add(commit->missed,
                            pin->only
                                ? g_strdup(pin->place)
                                : g_strdup_printf("%s (%s)", pin->requirement->text, pin->place));
    }
    pw_problems_add_all(mirror->problems, plan->problems, commit->next->name);
}

static bool stage_alias(PwMirror *mirror, PwFile *file, GError **error)
{
    if (!pw_file_alias_of(file) || pw_pool_has(mirror->pool, file))
        return true;
    g_autoptr(GBytes) bytes = pw_alias_bytes(file);
    return pw_pool_stage_bytes(mirror->pool, file, bytes, error);
}

static GPtrArray *fresh_files(const GPtrArray *commits)
{
    GPtrArray *files = pw_file_array_new();
    for (unsigned i = 0; i < commits->len; i++) {
        const PwCommit *commit = commits->pdata[i];
        g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
        pw_file_array_extend(files, fresh);
    }
    return files;
}

/* An alias can also come back from the tree, with no plan to give its reason. */
static void store_renames(PwDb *db, const PwCommit *commit)
{
    for (unsigned i = 0; i < commit->renames->len; i++)
        pw_db_store_rename(db, commit->next->name, commit->renames->pdata[i]);
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
    for (unsigned i = 0; i < fresh->len; i++) {
        const PwFile *file = fresh->pdata[i];
        PwRename rename = {file->name->project, (char *)pw_file_alias_of(file),
                           (char *)pw_version_text(file->name->version), "its alias was published"};
        if (rename.resolved)
            pw_db_store_rename(db, commit->next->name, &rename);
    }
}

static void mark_blocked(PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(GPtrArray) gone = pw_index_files_not_in(commit->record->index, commit->next);
    for (unsigned i = 0; i < gone->len; i++)
        if (pw_scope_blocker(&(PwScope){.blocked = mirror->blocked}, gone->pdata[i]))
            pw_db_mark_blocked(mirror->db, commit->next, gone->pdata[i]);
}

/* A sync or an addition can complete an index. A yank in a half-filled one does not. */
static bool fills(const PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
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
    for (unsigned i = 0; i < commits->len; i++) {
        PwCommit *commit = commits->pdata[i];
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
    g_autoptr(GPtrArray) files = fresh_files(commits);
    for (unsigned i = 0; i < files->len; i++)
        if (!stage_alias(mirror, files->pdata[i], error))
            return false;
    Transaction transaction = {mirror, commits};
    g_autoptr(PwWorkers) workers = pw_workers_new(NULL, NULL);
    pw_db_begin(mirror->db);
    pw_workers_submit(workers, (PwTask){write_rows, .data = &transaction});
    bool is_admitted = pw_pool_admit(mirror->pool, files, error);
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
    if (mirror->inspection && pw_inspection_vouches_for_pages(mirror->inspection, index))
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
    for (unsigned i = 0; i < mirror->records->len; i++) {
        PwIndexRecord *record = mirror->records->pdata[i];
        if (record->stored && (!only_if_behind || record->rendered != record->index->snapshot) &&
            !render_index(mirror, record, error))
            return false;
    }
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
    if (mirror->run && !store(mirror, commits, error))
        return false;
    for (unsigned i = 0; i < commits->len; i++) {
        PwCommit *commit = commits->pdata[i];
        commit->before = commit->record->index;
        *commit->record = next_record(mirror, commit);
        commit->record->index = pw_index_copy(commit->next);
    }
    return !mirror->run || pw_commit_render(mirror, false, error);
}
