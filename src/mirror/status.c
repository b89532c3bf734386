#include "mirror/status.h"

#include "base/lock.h"
#include "db/facts.h"
#include "db/problems.h"
#include "db/reasons.h"
#include "db/runs.h"
#include "mirror/lookup.h"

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

/* A sync with no end on record is still running if it is the last run and the lock is held. */
static PwRun *find_last_sync(PwMirror *mirror)
{
    g_autoptr(GPtrArray) syncs = pw_db_load_runs(mirror->db, "sync", NULL, 2);
    g_autoptr(GPtrArray) last = pw_db_load_runs(mirror->db, NULL, NULL, 1);
    g_autofree char *lock = pw_mirror_state_path(mirror->config, "lock");
    const PwRun *newest = syncs->len && last->len ? syncs->pdata[0] : NULL;
    unsigned position = newest && !newest->finished_at &&
                        newest->id == ((PwRun *)last->pdata[0])->id && pw_lock_is_held(lock);
    return position < syncs->len ? g_ptr_array_steal_index(syncs, position) : NULL;
}

PwStatus *pw_status_gather(PwMirror *mirror, bool for_people)
{
    PwStatus *status = pw_status_new();
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes)
        add_index(mirror, status, pw_mirror_record(mirror, config->name), for_people);
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        if (record->stored && !record->retired &&
            !pw_config_index(mirror->config, record->index->name))
            add_index(mirror, status, record, for_people);
    add_gpus(mirror, status);
    status->last_sync = find_last_sync(mirror);
    if (status->last_sync)
        pw_db_load_run_problems(mirror->db, status->last_sync->id, status->problems);
    apply_policy(mirror->config, status->problems);
    return status;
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
    for (unsigned i = 0; log->runs->len && i < mirror->records->len; i++) {
        const PwIndexRecord *record = mirror->records->pdata[i];
        const PwRun *oldest = log->runs->pdata[log->runs->len - 1];
        if (!only || only == record)
            pw_status_add_history(mirror, record->index, G_MAXUINT, oldest->id, log->snapshots);
    }
    return pw_db_check(mirror->db, error);
}
