#include "mirror/commit.h"

#include "base/stop.h"
#include "base/text.h"
#include "base/workers.h"
#include "db/bans.h"
#include "db/problems.h"
#include "db/reasons.h"
#include "mirror/gather_evidence.h"
#include "model/alias.h"
#include "site/pages.h"
#include "site/purged.h"

static bool is_open(const PwCommit *commit)
{
    return commit->before == NULL;
}

PwCommit *pw_commit_propose(PwMirror *mirror, PwIndexRecord *record, PwProposalKind kind,
                            GPtrArray *lists)
{
    PW_FOREACH(PwCommit, commit, mirror->commits)
        if (commit->record == record && is_open(commit))
            return commit;
    PwCommit *commit = g_new(PwCommit, 1);
    *commit = (PwCommit){
        .record = record,
        .proposal = pw_proposal_new(kind, record->index),
        .evidence = kind == PW_PROPOSAL_RECORD ? NULL : pw_gather_evidence(mirror, record, lists)};
    g_ptr_array_add(mirror->commits, commit);
    return commit;
}

void pw_commit_free(PwCommit *commit)
{
    pw_proposal_free(commit->proposal);
    g_clear_pointer(&commit->evidence, pw_evidence_free);
    g_clear_pointer(&commit->before, pw_index_free);
    g_free(commit);
}

bool pw_commit_has_place(PwMirror *mirror, const PwIndexRecord *record)
{
    g_autoptr(GError) error = NULL;
    const char *name = record->index->name;
    if (pw_index_record_is_published(record) ||
        pw_pages_check_place(mirror->config->root, name, NULL, &error))
        return true;
    pw_problems_add(mirror->problems, PW_PROBLEM_PATH_TAKEN, name, NULL, "%s", error->message);
    return false;
}

void pw_commit_judge(PwMirror *mirror, PwCommit *commit)
{
    PwProposal *proposal = commit->proposal;
    if (commit->evidence) {
        const PwIndex *current = proposal->current;
        bool is_copied = pw_proposal_copies_files(proposal);
        pw_gather_for_new_files(mirror, current, proposal->edited, is_copied, commit->evidence);
        PW_FOREACH(const PwPlan, plan, proposal->plans)
            pw_gather_for_new_files(mirror, current, plan->files, is_copied, commit->evidence);
        pw_gather_facts(mirror, proposal, commit->evidence);
        pw_config_apply_policy(mirror->config, mirror->problems);
        commit->evidence->has_other_errors = pw_mirror_has_errors(mirror, current->name);
    }
    pw_gate_judge(proposal, commit->evidence);
}

/* Only a sync can judge these again. They are no damage, so `verify` gives them as warnings. */
static void report_open_from_sync(PwMirror *mirror, const char *index)
{
    g_autoptr(PwProblems) open = pw_problems_new();
    if (pw_config_index(mirror->config, index))
        pw_db_load_open_problems(mirror->db, index, PW_SOURCE_SYNC, open);
    PW_FOREACH(const PwProblem, problem, open)
        pw_problems_add_copy(mirror->problems, problem, index)->severity = PW_SEVERITY_WARNING;
}

/* False if the gate has refused all of it. */
static bool report_judgement(PwMirror *mirror, PwCommit *commit)
{
    const PwProposal *proposal = commit->proposal;
    const char *name = proposal->current->name;
    if (!proposal->next)
        pw_commit_judge(mirror, commit);
    pw_problems_add_all(mirror->problems, proposal->problems, name);
    g_autoptr(PwProblems) news =
        pw_proposal_open_to_report(proposal, commit->evidence ? commit->evidence->open : NULL);
    pw_problems_add_all(mirror->problems, news, name);
    if (proposal->kind == PW_PROPOSAL_VERIFY)
        report_open_from_sync(mirror, name);
    if (proposal->is_refused)
        pw_problems_add(mirror->problems, PW_PROBLEM_REFUSED, name, NULL,
                        "%s stays as it is: this %s is refused as a whole", name,
                        mirror->opening.command);
    return !proposal->is_refused;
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
            pw_index_entries_not_in(commit->proposal->next, commit->record->index);
        pw_entry_array_extend(files, fresh);
    }
    return files;
}

/* An alias can also come back from the tree, with no plan to give its reason. */
static void store_renames(PwDb *db, const PwCommit *commit)
{
    g_autoptr(GPtrArray) renames = pw_proposal_renames(commit->proposal);
    PW_FOREACH(const PwRename, rename, renames)
        pw_db_store_rename(db, commit->proposal->next->name, rename);
    g_autoptr(PwEntryArray) fresh =
        pw_index_entries_not_in(commit->proposal->next, commit->record->index);
    PW_FOREACH(PwEntry, entry, fresh) {
        PwRename rename = {entry->name->project, (char *)pw_entry_alias_of(entry),
                           (char *)pw_version_text(entry->name->version),
                           "its alias was published"};
        if (rename.resolved)
            pw_db_store_rename(db, commit->proposal->next->name, &rename);
    }
}

static void mark_blocked(PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(PwEntryArray) gone =
        pw_index_entries_not_in(commit->record->index, commit->proposal->next);
    PW_FOREACH(PwEntry, entry, gone) {
        const PwBan *ban = pw_block_list_find_ban(mirror->blocked, entry);
        if (ban)
            pw_db_add_ban(mirror->db, ban);
        if (pw_block_list_match_entry(mirror->blocked, entry))
            pw_db_mark_blocked(mirror->db, commit->proposal->next, entry);
    }
}

/* A sync or an addition can complete an index. A yank in a half-filled one does not. */
static bool fills(const PwMirror *mirror, const PwCommit *commit)
{
    g_autoptr(PwEntryArray) fresh =
        pw_index_entries_not_in(commit->proposal->next, commit->record->index);
    return (commit->proposal->kind == PW_PROPOSAL_SYNC || fresh->len) &&
           !pw_mirror_has_errors(mirror, commit->proposal->next->name);
}

static PwIndexRecord next_record(const PwMirror *mirror, const PwCommit *commit)
{
    PwIndexRecord record = *commit->record;
    bool has_files = g_hash_table_size(commit->proposal->next->projects) > 0;
    record.filled = has_files && (record.filled || fills(mirror, commit));
    record.retired = commit->retires;
    record.stored = true;
    return record;
}

static void store_reasons(PwDb *db, const PwCommit *commit)
{
    const PwProposal *proposal = commit->proposal;
    g_autoptr(GPtrArray) none = pw_reasons_new();
    if (proposal->kind == PW_PROPOSAL_SYNC)
        pw_db_store_reasons(db, proposal->next->name,
                            ((const PwPlan *)proposal->plans->pdata[0])->reasons);
    else if (commit->retires)
        pw_db_store_reasons(db, proposal->next->name, none);
}

/* A sync replaces what the plans of other commands have found, and records its own as it ends. */
static void store_judgement(PwDb *db, const PwCommit *commit)
{
    const PwProposal *proposal = commit->proposal;
    const char *name = proposal->next->name;
    pw_db_store_judged_under(db, name, proposal->settings_digest);
    if (commit->retires)
        pw_db_close_problems(db, name, NULL, NULL);
    if (!commit->evidence)
        return;
    pw_db_replace_open_problems(db, name, PW_SOURCE_GATE, proposal->open);
    PW_FOREACH(const PwProblem, problem, commit->evidence->open)
        if (problem->subject && pw_index_project(proposal->current, problem->subject) &&
            !pw_index_project(proposal->next, problem->subject))
            pw_db_close_problems(db, name, PW_SOURCE_SYNC, problem->subject);
    PW_FOREACH(const PwProblem, problem,
               proposal->kind == PW_PROPOSAL_ADD ? proposal->problems : NULL)
        if (problem->severity != PW_SEVERITY_ERROR && problem->subject &&
            pw_index_project(proposal->next, problem->subject))
            pw_db_open_problem(db, name, PW_SOURCE_SYNC, problem);
}

typedef struct {
    PwMirror *mirror;
    const GPtrArray *commits;
} Transaction;

static void write_rows(void *data)
{
    PwMirror *mirror = ((Transaction *)data)->mirror;
    const GPtrArray *commits = ((Transaction *)data)->commits;
    pw_db_replace_bans(mirror->db, mirror->blocked->bans);
    PW_FOREACH(PwCommit, commit, commits) {
        PwIndexRecord record = next_record(mirror, commit);
        pw_db_store_index(mirror->db, mirror->run, &record, commit->proposal->next);
        store_renames(mirror->db, commit);
        mark_blocked(mirror, commit);
        store_reasons(mirror->db, commit);
        store_judgement(mirror->db, commit);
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
    if (!only_if_behind && !pw_purged_write(mirror->config->root, mirror->blocked->bans, error))
        return false;
    mirror->is_rendered = !only_if_behind;
    return true;
}

/* Returns the open commits that the gate has not refused, and drops the others. */
static GPtrArray *judge_open(PwMirror *mirror)
{
    GPtrArray *commits = g_ptr_array_new();
    for (unsigned i = 0; i < mirror->commits->len;) {
        PwCommit *commit = mirror->commits->pdata[i];
        if (is_open(commit) && !report_judgement(mirror, commit)) {
            g_ptr_array_remove_index(mirror->commits, i);
            continue;
        }
        if (is_open(commit))
            g_ptr_array_add(commits, commit);
        i++;
    }
    return commits;
}

static bool commit_judged(PwMirror *mirror, const GPtrArray *commits, GError **error)
{
    /* A failed query gives an empty result, which no change may rest on. */
    if (!pw_db_check(mirror->db, error) || !pw_stop_check(error))
        return false;
    if (pw_mirror_writes(mirror) && !store(mirror, commits, error))
        return false;
    PW_FOREACH(PwCommit, commit, commits) {
        commit->before = commit->record->index;
        *commit->record = next_record(mirror, commit);
        commit->record->index = pw_index_copy(commit->proposal->next);
    }
    return !pw_mirror_writes(mirror) || pw_commit_render(mirror, false, error);
}

bool pw_commit_all(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) commits = judge_open(mirror);
    return commit_judged(mirror, commits, error);
}

bool pw_commit_all_or_nothing(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) commits = judge_open(mirror);
    pw_config_apply_policy(mirror->config, mirror->problems);
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        if (pw_mirror_has_errors(mirror, record->index->name))
            g_ptr_array_add(failed, record->index->name);
    if (failed->len && commits->len) {
        g_autofree char *names = pw_text_list(failed, G_MAXUINT);
        pw_problems_add(mirror->problems, PW_PROBLEM_REFUSED, NULL, NULL,
                        "no index is changed, because this %s fails in %s", mirror->opening.command,
                        names);
        PW_FOREACH(PwCommit, commit, commits)
            g_ptr_array_remove(mirror->commits, commit);
        g_ptr_array_set_size(commits, 0);
    }
    return commit_judged(mirror, commits, error);
}
