#include "mirror/finish.h"

#include "db/problems.h"
#include "db/runs.h"
#include "mirror/findings.h"
#include "mirror/publication.h"
#include "mirror/status.h"
#include "site/browse.h"
#include "site/metrics.h"

static void note_failure(PwMirror *mirror, GError **error)
{
    pw_problems_add_error(mirror->problems, *error);
    g_clear_error(error);
}

/* What a sync found of an index stays open until the next one. The gate keeps its own,
 * and so do the findings. */
static void record_sync(PwMirror *mirror, const char *index)
{
    pw_db_note_sync(mirror->db, mirror->run, index, !pw_mirror_has_errors(mirror, index));
    pw_db_close_problems(mirror->db, index, PW_SOURCE_SYNC, NULL);
    PW_FOREACH(const PwProblem, problem, mirror->problems)
        if (!problem->is_from_gate && !pw_findings_keeps(problem) &&
            g_strcmp0(problem->index, index) == 0)
            pw_db_open_problem(mirror->db, index, PW_SOURCE_SYNC, problem);
}

static bool record_run(PwMirror *mirror, bool completed)
{
    g_autoptr(GError) error = NULL;
    double seconds = (double)(g_get_monotonic_time() - mirror->started) / G_USEC_PER_SEC;
    pw_config_apply_policy(mirror->config, mirror->problems);
    int exit_code = pw_mirror_has_errors(mirror, NULL) ? PW_EXIT_FAILED : PW_EXIT_OK;
    pw_db_begin(mirror->db);
    pw_db_finish_run(mirror->db, mirror->run, exit_code, seconds);
    pw_db_store_run_problems(mirror->db, mirror->run, mirror->problems);
    PW_FOREACH(const char, index, completed ? mirror->synced : NULL)
        record_sync(mirror, index);
    if (pw_db_commit(mirror->db, &error))
        return true;
    note_failure(mirror, &error);
    return false;
}

static void render_for_people(PwMirror *mirror, PwProblems *warnings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PwStatus) status = pw_status_gather(mirror, true);
    if (!pw_db_check(mirror->db, &error) ||
        !pw_browse_render(mirror->config, status, warnings, &error))
        note_failure(mirror, &error);
}

static void write_metrics(PwMirror *mirror)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PwStatus) status = pw_status_gather(mirror, false);
    if (!pw_db_check(mirror->db, &error) ||
        !pw_metrics_write(mirror->config->metrics, status, &error)) {
        note_failure(mirror, &error);
        if (pw_mirror_writes(mirror))
            record_run(mirror, false);
    }
}

/* Root's mark says that its pages show the latest revision, so it is written after them. */
static bool mark_root(PwMirror *mirror, GError **error)
{
    pw_db_begin(mirror->db);
    pw_root_establish(mirror->root, mirror->db, mirror->run);
    return pw_db_commit(mirror->db, error) &&
           pw_root_write_marks(mirror->root, mirror->config, mirror->db, mirror->records, error);
}

static bool record_state(PwMirror *mirror)
{
    g_autoptr(GError) error = NULL;
    if (pw_findings_record(mirror, &error) && mark_root(mirror, &error))
        return true;
    note_failure(mirror, &error);
    return false;
}

static bool record_verify(PwMirror *mirror, GError **error)
{
    g_autofree char *path = pw_mirror_state_path(mirror->config, PW_DATABASE);
    PwDb *writable = pw_db_open(path, true, error);
    if (!writable)
        return false;
    g_clear_pointer(&mirror->inspector, pw_inspector_free);
    pw_db_close(mirror->db);
    mirror->db = writable;
    return pw_findings_record(mirror, error);
}

/* `verify` is no run, and opens the database for writing only to record what it found. */
static void finish_verify(PwMirror *mirror, const GError *failure)
{
    g_autoptr(GError) error = NULL;
    if (!failure && !mirror->was_rebuilt && pw_findings_need_recording(mirror) &&
        !record_verify(mirror, &error))
        note_failure(mirror, &error);
    if (mirror->config->metrics)
        write_metrics(mirror);
}

void pw_finish(PwMirror *mirror, const GPtrArray *destinations, const GError *failure)
{
    if (mirror->opening.access == PW_ACCESS_LOCK)
        finish_verify(mirror, failure);
    if (!pw_mirror_writes(mirror))
        return;
    if (pw_error_is(failure, PW_ERROR_USAGE)) {
        if (!mirror->was_rebuilt)
            pw_db_forget_run(mirror->db, mirror->run);
        return;
    }
    bool can_publish = !failure && mirror->is_rendered && record_state(mirror);
    if (!record_run(mirror, !failure))
        return;
    unsigned recorded = mirror->problems->len;
    render_for_people(mirror, mirror->problems);
    if (can_publish)
        pw_publish_to(mirror, destinations);
    if (mirror->problems->len > recorded && record_run(mirror, false)) {
        g_autoptr(PwProblems) repeated = pw_problems_new();
        render_for_people(mirror, repeated);
    }
    if (mirror->config->metrics)
        write_metrics(mirror);
}

void pw_finish_early(PwMirror *mirror, const GError *failure)
{
    if (mirror->opening.access == PW_ACCESS_LOCK)
        finish_verify(mirror, failure);
    if (!pw_mirror_writes(mirror))
        return;
    unsigned position = mirror->problems->len;
    pw_problems_add_error(mirror->problems, failure);
    if (record_run(mirror, false) && mirror->config->metrics)
        write_metrics(mirror);
    /* The caller reports the failure itself. */
    g_ptr_array_remove_index(&mirror->problems->untyped, position);
}

void pw_finish_note_start(PwMirror *mirror)
{
    if (!mirror->config->metrics)
        return;
    /* If this fails, so will the same write at the end of the run, which reports it. */
    g_autoptr(PwStatus) status = pw_status_gather(mirror, false);
    pw_metrics_write(mirror->config->metrics, status, NULL);
}
