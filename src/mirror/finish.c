#include "mirror/finish.h"

#include "db/problems.h"
#include "db/runs.h"
#include "mirror/publication.h"
#include "mirror/status.h"
#include "site/browse.h"
#include "site/metrics.h"

static void note_failure(PwMirror *mirror, GError **error)
{
    pw_problems_add_error(mirror->problems, *error);
    g_clear_error(error);
}

/* What a sync found of an index stays open until the next one. The gate keeps its own. */
static void record_sync(PwMirror *mirror, const char *index)
{
    pw_db_note_sync(mirror->db, mirror->run, index, !pw_mirror_has_errors(mirror, index));
    pw_db_close_problems(mirror->db, index, PW_SOURCE_SYNC, NULL);
    PW_FOREACH(const PwProblem, problem, mirror->problems)
        if (!problem->is_from_gate && g_strcmp0(problem->index, index) == 0)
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
        record_run(mirror, false);
    }
}

void pw_finish(PwMirror *mirror, const GPtrArray *destinations, const GError *failure)
{
    if (!pw_mirror_writes(mirror))
        return;
    if (pw_error_is(failure, PW_ERROR_USAGE)) {
        pw_db_forget_run(mirror->db, mirror->run);
        return;
    }
    if (!record_run(mirror, !failure))
        return;
    unsigned recorded = mirror->problems->len;
    render_for_people(mirror, mirror->problems);
    if (!failure && mirror->is_rendered)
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
    if (!pw_mirror_writes(mirror))
        return;
    unsigned position = mirror->problems->len;
    pw_problems_add_error(mirror->problems, failure);
    if (record_run(mirror, false) && mirror->config->metrics)
        write_metrics(mirror);
    /* The caller reports the failure itself. */
    g_ptr_array_remove_index(&mirror->problems->untyped, position);
}
