#include "site/metrics.h"

#include "base/clock.h"
#include "base/fs.h"
#include "model/summary.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *name, *help;
    gint64 (*value)(const PwIndexStatus *status);
} IndexGauge;

/* 0 rather than nothing before the first success, so that an alert on its age fires. */
static gint64 last_success(const PwIndexStatus *status)
{
    return status->last_success ? pw_clock_parse(status->last_success) : 0;
}

static gint64 projects(const PwIndexStatus *status)
{
    return g_hash_table_size(status->index->projects);
}

static gint64 files(const PwIndexStatus *status)
{
    return pw_summary_totals(status->index).files;
}

static gint64 bytes(const PwIndexStatus *status)
{
    return pw_summary_totals(status->index).bytes;
}

static gint64 snapshot(const PwIndexStatus *status)
{
    return status->index->snapshot;
}

static gint64 held(const PwIndexStatus *status)
{
    return status->index->hold != NULL;
}

static const IndexGauge index_gauges[] = {
    {"index_last_success_timestamp_seconds",
     "When a sync of the index last ended without an error; 0 if none has.", last_success},
    {"index_projects", "Projects that the index publishes.", projects},
    {"index_files", "Files that the index publishes.", files},
    {"index_bytes", "Size of the files that the index publishes.", bytes},
    {"index_snapshot", "Number of the snapshot that the index shows.", snapshot},
    {"index_held", "1 while the index is held, as after a rollback.", held},
};

static void declare(GString *text, const char *name, const char *help)
{
    g_string_append_printf(text, "# HELP pinwheel_%s %s\n# TYPE pinwheel_%s gauge\n", name, help,
                           name);
}

/* `KEY="VALUE"` */
static char *make_label(const char *key, const char *value)
{
    g_autofree char *name = g_utf8_make_valid(value, -1);
    GString *label = g_string_new(name);
    g_string_replace(label, "\\", "\\\\", 0);
    g_string_replace(label, "\"", "\\\"", 0);
    g_string_replace(label, "\n", "\\n", 0);
    g_string_prepend(g_string_prepend(label, "=\""), key);
    return g_string_free(g_string_append_c(label, '"'), false);
}

static char *index_label(const PwIndexStatus *status)
{
    return make_label("index", status->index->name);
}

static void append_index_gauge(GString *text, const IndexGauge *gauge, const GPtrArray *indexes)
{
    declare(text, gauge->name, gauge->help);
    for (unsigned i = 0; i < indexes->len; i++) {
        g_autofree char *label = index_label(indexes->pdata[i]);
        g_string_append_printf(text, "pinwheel_%s{%s} %" G_GINT64_FORMAT "\n", gauge->name, label,
                               gauge->value(indexes->pdata[i]));
    }
}

static void append_problems(GString *text, const char *name, const char *label,
                            const PwProblems *problems)
{
    for (PwSeverity severity = PW_SEVERITY_WARNING; severity <= PW_SEVERITY_ERROR; severity++)
        g_string_append_printf(text, "pinwheel_%s{%s%sseverity=\"%s\"} %u\n", name, label,
                               *label ? "," : "", pw_severity_text(severity),
                               pw_problems_count(problems, severity, NULL));
}

static void append_codes(GString *text, const char *label, const PwProblems *problems)
{
    unsigned counts[PW_PROBLEM_CODES][PW_SEVERITY_ALLOWED + 1] = {{0}};
    PW_FOREACH(const PwProblem, problem, problems)
        counts[problem->code][problem->severity]++;
    for (PwProblemCode code = 0; code < PW_PROBLEM_CODES; code++)
        for (PwSeverity severity = PW_SEVERITY_WARNING; severity <= PW_SEVERITY_ERROR; severity++)
            if (counts[code][severity])
                g_string_append_printf(
                    text, "pinwheel_open_problems{%s%scode=\"%s\",severity=\"%s\"} %u\n", label,
                    *label ? "," : "", pw_problem_code_name(code), pw_severity_text(severity),
                    counts[code][severity]);
}

static void append_all_problems(GString *text, const PwStatus *status)
{
    declare(text, "index_problems", "Problems that stand open in the index.");
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        g_autofree char *label = index_label(index);
        append_problems(text, "index_problems", label, index->problems);
    }
    declare(text, "sync_problems", "Open problems that are about no one index.");
    append_problems(text, "sync_problems", "", status->problems);

    declare(text, "open_problems", "Open problems by their code.");
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        g_autofree char *label = index_label(index);
        append_codes(text, label, index->problems);
    }
    append_codes(text, "", status->problems);
}

static void append_gauge(GString *text, const char *name, const char *help, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    declare(text, name, help);
    g_string_append_printf(text, "pinwheel_%s %s\n", name,
                           g_ascii_formatd(number, sizeof number, "%.14g", value));
}

static void append_sync(GString *text, const PwRun *run)
{
    append_gauge(text, "sync_start_timestamp_seconds", "When the last sync began.",
                 (double)pw_clock_parse(run->started_at));
    append_gauge(text, "sync_exit_code", "Exit code of the last sync; -1 if it was killed.",
                 run->finished_at ? run->exit_code : -1);
    if (run->finished_at)
        append_gauge(text, "sync_duration_seconds", "How long the last sync took.", run->seconds);
}

static void append_destinations(GString *text, const GArray *destinations)
{
    if (destinations->len)
        declare(text, "destination_behind", "1 while the destination lacks the latest changes.");
    PW_FOREACH_VALUE(const PwDestinationStatus, destination, destinations) {
        g_autofree char *label = make_label("destination", destination->name);
        g_string_append_printf(text, "pinwheel_destination_behind{%s} %d\n", label,
                               destination->is_behind);
    }
}

/* The collector's folder is shared with other programs, so the temporary file is named after
 * ours, and not *.prom. The next run reuses one that a kill left. */
static bool replace_file(const char *path, const GString *text, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *temporary = g_strconcat(path, ".tmp", NULL);
    if (!pw_fs_make_dirs(directory, error))
        return false;
    g_auto(PwFd) fd = pw_fs_open(temporary, O_WRONLY | O_CREAT | O_TRUNC, error);
    if (fd < 0)
        return false;
    if (pw_fs_write_all(fd, text->str, text->len, path, error) &&
        ((fsync(fd) == 0 && rename(temporary, path) == 0) ||
         pw_fail_errno(error, "cannot write %s", path)))
        return true;
    unlink(temporary);
    return false;
}

bool pw_metrics_write(const char *path, const PwStatus *status, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < G_N_ELEMENTS(index_gauges); i++)
        append_index_gauge(text, &index_gauges[i], status->indexes);
    append_all_problems(text, status);
    append_destinations(text, status->destinations);
    bool is_syncing = status->running && g_str_equal(status->running->command, "sync");
    append_gauge(text, "sync_running_since_timestamp_seconds",
                 "When the sync that is running began; 0 if none is.",
                 is_syncing ? (double)pw_clock_parse(status->running->started_at) : 0);
    if (status->last_sync)
        append_sync(text, status->last_sync);
    return replace_file(path, text, error);
}
