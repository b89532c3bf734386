#include "mirror/status.h"

#include "base/lock.h"
#include "db/facts.h"
#include "db/files.h"
#include "db/problems.h"
#include "db/reasons.h"
#include "db/runs.h"
#include "mirror/damage.h"
#include "mirror/findings.h"
#include "mirror/gather_evidence.h"
#include "mirror/lookup.h"
#include "mirror/publication.h"
#include "mirror/recover.h"

#define RECENT_SNAPSHOTS 8

void pw_status_add_history(PwMirror *mirror, const PwIndex *index, unsigned count, gint64 since,
                           GPtrArray *snapshots)
{
    g_autoptr(PwIndex) later = NULL;
    for (unsigned i = 0; i < count; i++) {
        PwSnapshot *snapshot = pw_db_load_snapshot_record(mirror->db, index->name, index->snapshot);
        if (!snapshot)
            return;
        g_ptr_array_add(snapshots, snapshot);
        if (snapshot->run < since) {
            g_ptr_array_remove_index(snapshots, snapshots->len - 1);
            return;
        }
        PwIndex *earlier = pw_db_step_back(mirror->db, index);
        snapshot->changes = pw_changes_between(earlier, index);
        g_clear_pointer(&later, pw_index_free);
        index = later = earlier;
    }
}

/* The config may have changed since the problems were found. */
static void apply_policy(const PwConfig *config, PwProblems *problems)
{
    PW_FOREACH(PwProblem, problem, problems)
        if (problem->severity == PW_SEVERITY_ALLOWED)
            problem->severity = pw_problem_code_severity(problem->code);
    pw_config_apply_policy(config, problems);
    for (unsigned i = problems->len; i-- > 0;)
        if (problems->pdata[i]->severity == PW_SEVERITY_ALLOWED)
            g_ptr_array_remove_index(&problems->untyped, i);
}

static void add_index(PwMirror *mirror, PwStatus *status, const PwIndexRecord *record,
                      bool for_people)
{
    const char *name = record->index->name;
    PwIndexStatus *index =
        pw_status_add_index(status, record->index, pw_config_index(mirror->config, name));
    index->last_success = pw_db_last_success(mirror->db, name);
    pw_db_load_open_problems(mirror->db, name, index->config ? NULL : PW_SOURCE_GATE,
                             index->problems);
    pw_findings_of_index(mirror, record->index, index->problems);
    pw_gather_staleness(mirror, record->index, index->problems);
    apply_policy(mirror->config, index->problems);
    if (!for_people)
        return;
    pw_db_load_reasons(mirror->db, name, index->reasons);
    pw_db_load_renames(mirror->db, name, index->renames);
    pw_status_add_history(mirror, record->index, RECENT_SNAPSHOTS, 0, index->snapshots);
}

static void add_gpus(PwMirror *mirror, PwStatus *status)
{
    g_autoptr(GHashTable) facts = pw_db_load_gpu_facts(mirror->db);
    PW_FOREACH(PwIndexStatus, index, status->indexes) {
        g_autoptr(GPtrArray) reasons = pw_reasons_new();
        if (g_hash_table_size(facts) > 0)
            pw_db_load_reasons(mirror->db, index->index->name, reasons);
        index->gpus = pw_gpu_summary_new(index->index, facts, reasons,
                                         index->config ? index->config->cuda.major : 0);
    }
}

static bool is_locked(const PwMirror *mirror)
{
    g_autofree char *lock = pw_mirror_state_path(mirror->config, "lock");
    return pw_lock_is_held(lock);
}

/* A run with no end on record is still running if it is the last one and a writer has the lock. */
static PwRun *find_running(PwMirror *mirror)
{
    g_autoptr(GPtrArray) last = pw_db_load_runs(mirror->db, NULL, NULL, 1);
    bool is_running = last->len && !((PwRun *)g_ptr_array_index(last, 0))->finished_at &&
                      mirror->opening.access != PW_ACCESS_LOCK && is_locked(mirror);
    return is_running ? g_ptr_array_steal_index(last, 0) : NULL;
}

static PwRun *find_last_sync(PwMirror *mirror, const PwRun *running)
{
    g_autoptr(GPtrArray) syncs = pw_db_load_runs(mirror->db, "sync", NULL, 2);
    unsigned position = running && g_str_equal(running->command, "sync");
    return position < syncs->len ? g_ptr_array_steal_index(syncs, position) : NULL;
}

static void add_last_sync(PwMirror *mirror, PwStatus *status)
{
    status->last_sync = find_last_sync(mirror, status->running);
    if (!status->last_sync)
        return;
    g_autoptr(PwProblems) problems = pw_problems_new();
    pw_db_load_run_problems(mirror->db, status->last_sync->id, problems);
    PW_FOREACH(const PwProblem, problem, problems)
        if (!pw_findings_keeps(problem))
            pw_problems_add_copy(status->problems, problem, problem->index);
    g_autoptr(PwProblems) errors = pw_problems_new();
    pw_db_load_run_errors(mirror->db, status->last_sync->id, errors);
    status->needs_sync = status->last_sync->exit_code && !errors->len;
    PW_FOREACH(const PwProblem, problem, errors)
        status->needs_sync |= !pw_findings_keeps(problem) && problem->code != PW_PROBLEM_STALE;
}

static void add_destination(PwMirror *mirror, PwStatus *status, const PwDestination *destination,
                            bool looks)
{
    g_autoptr(PwProblems) problems = pw_problems_new();
    PwDestinationStatus state = {destination->name,
                                 pw_publish_is_behind(mirror, destination, looks, problems)};
    g_array_append_val(status->destinations, state);
    /* A run that is going on will publish to it, or say why it cannot. */
    if (state.is_behind && !status->running &&
        !pw_problems_count(problems, PW_SEVERITY_ERROR, NULL))
        pw_problems_add(problems, PW_PROBLEM_DESTINATION_BEHIND, NULL, destination->name,
                        "[publish %s] lacks the latest changes\n`pinwheel publish` sends them",
                        destination->name);
    pw_problems_add_all(status->problems, problems, NULL);
}

static PwStatus *gather(PwMirror *mirror, bool for_people, bool looks)
{
    PwStatus *status = pw_status_new();
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes)
        add_index(mirror, status, pw_mirror_record(mirror, config->name), for_people);
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        if (pw_index_record_is_published(record) &&
            !pw_config_index(mirror->config, record->index->name))
            add_index(mirror, status, record, for_people);
    add_gpus(mirror, status);
    status->running = find_running(mirror);
    add_last_sync(mirror, status);
    /* The pages for people are sent to the destinations, so they cannot also tell how that went. */
    if (!for_people) {
        pw_findings_of_mirror(mirror, status->problems);
        PW_FOREACH(const PwDestination, destination, mirror->config->destinations)
            add_destination(mirror, status, destination, looks);
    }
    apply_policy(mirror->config, status->problems);
    return status;
}

PwStatus *pw_status_gather(PwMirror *mirror, bool for_people)
{
    return gather(mirror, for_people, false);
}

/* Whether a writer has the lock, or has marked root since the mirror was opened. */
static bool is_changing(const PwMirror *mirror)
{
    if (is_locked(mirror))
        return true;
    const PwMark *before = mirror->root->mark;
    g_autoptr(PwMark) now = pw_mark_read(mirror->config->root);
    return g_strcmp0(pw_revision_token(before ? before->revision : NULL),
                     pw_revision_token(now ? now->revision : NULL)) != 0;
}

static PwStatus *inspect_at_rest(PwMirror *mirror, GError **error)
{
    if (!pw_recover_from_root(mirror, error))
        return NULL;
    PW_FOREACH(PwProblem, problem, mirror->problems)
        if (problem->code == PW_PROBLEM_REBUILT_DATABASE)
            problem->severity = PW_SEVERITY_ERROR;
    if (!mirror->root->explanation)
        pw_damage_scan(mirror->pool, mirror->records);
    return gather(mirror, false, mirror->root->state != PW_ROOT_FOREIGN);
}

PwStatus *pw_status_inspect(PwMirror *mirror, GError **error)
{
    if (!is_changing(mirror)) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(PwStatus) status = inspect_at_rest(mirror, &failure);
        if (!is_changing(mirror)) {
            if (failure)
                pw_fail_with(error, g_steal_pointer(&failure));
            return g_steal_pointer(&status);
        }
        /* What was seen may be a run's work in progress. */
        g_ptr_array_set_size(&mirror->problems->untyped, 0);
        g_hash_table_remove_all(pw_pool_damage(mirror->pool));
        pw_db_load_damage(mirror->db, pw_pool_damage(mirror->pool));
    }
    return gather(mirror, false, false);
}

void pw_log_clear(PwLog *log)
{
    g_clear_pointer(&log->runs, g_ptr_array_unref);
    g_clear_pointer(&log->snapshots, g_ptr_array_unref);
}

bool pw_log_read(PwMirror *mirror, const char *index, unsigned limit, PwLog *log, GError **error)
{
    const PwIndexRecord *only = index ? pw_lookup_record(mirror, index, error) : NULL;
    if (index && !only)
        return false;
    log->runs = pw_db_load_runs(mirror->db, NULL, only ? only->index->name : NULL, limit);
    log->snapshots = pw_snapshots_new();
    PW_FOREACH(const PwIndexRecord, record, log->runs->len ? mirror->records : NULL) {
        const PwRun *oldest = log->runs->pdata[log->runs->len - 1];
        if (!only || only == record)
            pw_status_add_history(mirror, record->index, G_MAXUINT, oldest->id, log->snapshots);
    }
    return pw_db_check(mirror->db, error);
}
