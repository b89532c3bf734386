#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/table.h"
#include "mirror/advisories.h"
#include "mirror/incoming_folder.h"
#include "mirror/status.h"
#include "model/summary.h"

#define CUDNN "nvidia-cudnn"
#define NCCL "nvidia-nccl"

static char *describe_stage(const PwIndexStatus *status)
{
    if (!status->config)
        return g_strdup("not in the config");
    return g_strconcat(status->config->stage ?: "stable", status->config->frozen ? ", frozen" : "",
                       status->index->hold ? ", held" : "", NULL);
}

static char *describe_problems(const PwProblems *problems)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    const PwSeverity severities[] = {PW_SEVERITY_ERROR, PW_SEVERITY_WARNING};
    for (unsigned i = 0; i < G_N_ELEMENTS(severities); i++) {
        unsigned count = pw_problems_count(problems, severities[i], NULL);
        if (count)
            g_ptr_array_add(parts,
                            g_strdup_printf("%u %s%s", count, pw_severity_text(severities[i]),
                                            pw_text_plural(count)));
    }
    return parts->len ? pw_text_list(parts, G_MAXUINT) : g_strdup("none");
}

/* Platform to bytes. */
static json_t *download_sizes(const PwIndexStatus *status)
{
    json_t *sizes = json_object();
    const PwTargets *targets = status->config ? status->config->targets : NULL;
    for (unsigned i = 0; targets && i < targets->platforms->len; i++)
        json_object_set_new(sizes, pw_platform_text(targets->platforms->pdata[i]),
                            json_integer(pw_summary_download_size(status->index, targets, i)));
    return sizes;
}

static json_t *architecture_names(const GArray *architectures)
{
    json_t *names = json_array();
    g_autofree char *text = pw_architectures_text(architectures);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++)
        json_array_append_new(names, pw_json_text(*word));
    return names;
}

static json_t *index_document(const PwIndexStatus *status)
{
    const PwIndex *index = status->index;
    const PwIndexConfig *config = status->config;
    PwTotals totals = pw_summary_totals(index);
    g_autofree char *cuda = config ? pw_cuda_text(config->cuda) : NULL;
    json_t *object = json_object();
    json_object_set_new(object, "index", pw_json_text(index->name));
    json_object_set_new(object, "in_config", json_boolean(config));
    json_object_set_new(object, "stage", pw_json_text(config ? config->stage ?: "stable" : NULL));
    json_object_set_new(object, "frozen", json_boolean(config && config->frozen));
    json_object_set_new(object, "held", json_boolean(index->hold));
    json_object_set_new(object, "cuda", pw_json_text(cuda));
    json_object_set_new(object, "cudnn", pw_json_text(pw_summary_library_version(index, CUDNN)));
    json_object_set_new(object, "nccl", pw_json_text(pw_summary_library_version(index, NCCL)));
    json_object_set_new(object, "architectures", architecture_names(status->gpus->architectures));
    json_object_set_new(object, "driver", pw_json_text(status->gpus->driver));
    json_object_set_new(object, "snapshot", json_integer(index->snapshot));
    json_object_set_new(object, "files", json_integer(totals.files));
    json_object_set_new(object, "bytes", json_integer(totals.bytes));
    json_object_set_new(object, "download_bytes", download_sizes(status));
    json_object_set_new(object, "last_success", pw_json_text(status->last_success));
    return object;
}

static void add_row(PwTable *table, const PwIndexStatus *status, const json_t *facts)
{
    pw_table_row(table, status->index->name, NULL);
    pw_table_take_cell(table, describe_stage(status));
    pw_table_cell(table, pw_json_get_text(facts, "cuda"));
    pw_table_cell(table, pw_json_get_text(facts, "cudnn"));
    pw_table_cell(table, pw_json_get_text(facts, "nccl"));
    pw_table_take_cell(table, pw_text_size(json_integer_value(json_object_get(facts, "bytes"))));
    pw_table_cell(table, status->last_success ? status->last_success : "never");
    pw_table_take_cell(table, describe_problems(status->problems));
}

static void write_download_sizes(PwCli *cli, const json_t *indexes)
{
    g_autoptr(json_t) platforms = json_object();
    for (size_t i = 0; i < json_array_size(indexes); i++)
        json_object_update(platforms,
                           json_object_get(json_array_get(indexes, i), "download_bytes"));
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "DOWNLOAD", NULL);
    for (void *at = json_object_iter(platforms); at; at = json_object_iter_next(platforms, at))
        pw_table_cell(table, json_object_iter_key(at));
    for (size_t i = 0; i < json_array_size(indexes); i++) {
        const json_t *facts = json_array_get(indexes, i);
        pw_table_row(table, pw_json_get_text(facts, "index"), NULL);
        for (void *at = json_object_iter(platforms); at;
             at = json_object_iter_next(platforms, at)) {
            const json_t *bytes =
                json_object_get(json_object_get(facts, "download_bytes"), json_object_iter_key(at));
            pw_table_take_cell(table, bytes ? pw_text_size(json_integer_value(bytes)) : NULL);
        }
    }
    pw_table_write(table, g_string_append_c(cli->results, '\n'));
}

static void write_gpus(PwCli *cli, const PwStatus *status)
{
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "GPUS", "DRIVER", "ARCHITECTURES", NULL);
    bool has_rows = false;
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        if (!index->gpus->driver && index->gpus->releases->len == 0)
            continue;
        has_rows = true;
        g_autofree char *architectures = pw_architectures_text(index->gpus->architectures);
        pw_table_row(table, index->index->name, NULL);
        pw_table_cell(table, index->gpus->driver);
        pw_table_cell(table, *architectures ? architectures : NULL);
    }
    if (has_rows)
        pw_table_write(table, g_string_append_c(cli->results, '\n'));
}

static void write_incoming(PwCli *cli, const PwIndexStatus *status, json_t *facts)
{
    const char *folder = status->config ? status->config->incoming : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(PwDroppedFiles) files = folder ? pw_incoming_list(folder, NULL, &error) : NULL;
    json_t *names = json_array();
    json_object_set_new(facts, "incoming", names);
    /* Whoever asks may lack a permission that the sync has. */
    if (error)
        pw_problems_add(cli->problems, PW_PROBLEM_INCOMING_FAILED, status->index->name, NULL,
                        "%s\nso the wheels that wait there are not shown", error->message)
            ->severity = PW_SEVERITY_WARNING;
    if (files && files->len) {
        g_string_append_c(cli->results, '\n');
        pw_cli_line(cli, "Waiting for %s in %s:", status->index->name, folder);
    }
    PW_FOREACH(const PwDroppedFile, file, files) {
        json_array_append_new(names, pw_json_text(file->name));
        pw_cli_line(cli, "  %s", file->name);
    }
}

static void report_last_sync(PwCli *cli, const PwStatus *status)
{
    const PwRun *run = status->last_sync;
    json_object_set_new(cli->document, "last_sync", pw_document_run(run));
    g_string_append_c(cli->results, '\n');
    PW_FOREACH(const PwProblem, problem, status->problems)
        pw_problems_add_copy(cli->problems, problem, problem->index);
    if (!run) {
        pw_cli_line(cli, "No sync has run yet.");
        return;
    }
    pw_cli_line(cli, "The last sync began at %s and %s.", run->started_at,
                run->exit_code == 0 ? "succeeded" : "failed");
    if (!run->finished_at)
        pw_problems_add(cli->problems, PW_PROBLEM_UNFINISHED_SYNC, NULL, NULL,
                        "the sync that began at %s did not finish\nthe next one goes on from there",
                        run->started_at);
    else if (status->needs_sync && !pw_problems_count(cli->problems, PW_SEVERITY_ERROR, NULL))
        pw_problems_add(cli->problems, PW_PROBLEM_FAILED, NULL, NULL,
                        "the last sync failed, though none of its errors stands now\nthe next sync "
                        "clears this");
}

static void report_running_and_destinations(PwCli *cli, const PwStatus *status)
{
    const PwRun *run = status->running;
    json_object_set_new(cli->document, "running", pw_document_run(run));
    if (run)
        pw_cli_line(cli, "`pinwheel %s` has been running since %s.", run->command, run->started_at);
    json_t *destinations = pw_cli_json_array(cli, "destinations");
    PW_FOREACH_VALUE(const PwDestinationStatus, destination, status->destinations) {
        json_array_append_new(destinations,
                              json_pack("{sosb}", "name", pw_json_text(destination->name), "behind",
                                        destination->is_behind));
    }
}

bool pw_command_status(PwCli *cli, GError **error)
{
    if (!pw_cli_open(cli, error))
        return false;
    g_autoptr(PwStatus) status = pw_status_inspect(cli->mirror, error);
    if (!status)
        return false;
    pw_advisory_source_update_status(cli->mirror, status);
    json_t *indexes = pw_cli_json_array(cli, "indexes");
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "INDEX", "STAGE", "CUDA", "CUDNN", "NCCL", "SIZE", "LAST SUCCESS",
                 "PROBLEMS", NULL);
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        const char *name = index->index->name;
        json_t *facts = index_document(index);
        json_array_append_new(indexes, facts);
        add_row(table, index, facts);
        pw_problems_add_all(cli->problems, index->problems, name);
        if (!index->config)
            pw_problems_add(cli->problems, PW_PROBLEM_LEFT_CONFIG, name, NULL,
                            "%s has left the config, and is still published\n"
                            "`pinwheel retire %s` unpublishes it",
                            name, name);
    }
    pw_table_write(table, cli->results);
    write_gpus(cli, status);
    write_download_sizes(cli, indexes);
    for (unsigned i = 0; i < status->indexes->len; i++)
        write_incoming(cli, status->indexes->pdata[i], json_array_get(indexes, i));
    report_last_sync(cli, status);
    report_running_and_destinations(cli, status);
    return pw_db_check(cli->mirror->db, error);
}
