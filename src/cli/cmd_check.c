#include "base/dotted.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/check.h"

#include "cli/documents.h"

#define MOST_LIBRARIES_NAMED 4

static bool read_machine(const PwOptions *options, GPtrArray *gpus, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (char **name = options->gpus; name && *name; name++)
        if (!pw_gpus_add(gpus, *name, &failure))
            return pw_fail(error, PW_ERROR_USAGE, "--gpu: %s", failure->message);
    if (options->gpus && gpus->len == 0)
        return pw_fail(error, PW_ERROR_USAGE, "--gpu needs a name, such as H100");
    if (options->driver && !pw_driver_check(options->driver, &failure))
        return pw_fail(error, PW_ERROR_USAGE, "--driver: %s", failure->message);
    return !options->glibc ||
           (pw_dotted_is_valid(options->glibc) && g_str_has_prefix(options->glibc, "2.")) ||
           pw_fail(error, PW_ERROR_USAGE,
                   "--glibc: '%.60s' is no version of glibc\n"
                   "give it as `ldd --version` shows it, such as 2.28 on RHEL 8",
                   options->glibc);
}

static json_t *sorted_names(GHashTable *set)
{
    g_autoptr(GPtrArray) sorted = pw_text_sorted_keys(set);
    return pw_document_texts(sorted);
}

static json_t *gpu_document(const PwMachineReport *report, unsigned column)
{
    const PwGpu *gpu = g_ptr_array_index(report->gpus, column);
    json_t *projects = json_array();
    PW_FOREACH(const PwGpuRow, row, report->rows) {
        const PwGpuCell *cell = &g_array_index(row->cells, PwGpuCell, column);
        json_array_append_new(
            projects, json_pack("{ss ss ss sb so}", "project", row->project, "version",
                                pw_version_text(cell->entry->name->version), "support",
                                pw_gpu_support_text(cell->support), "dependency", !row->is_named,
                                "weaker_libraries", sorted_names(cell->weaker_libraries)));
    }
    g_autofree char *architecture = g_strdup_printf("sm_%u", gpu->chip);
    return json_pack("{so ss ss so}", "gpu", pw_json_text(gpu->name), "architecture", architecture,
                     "support",
                     pw_gpu_support_text(g_array_index(report->supports, PwGpuSupport, column)),
                     "projects", projects);
}

static void fill_document(PwCli *cli, const PwIndex *index, const PwMachineReport *report)
{
    json_t *document = cli->document;
    json_object_set_new(document, "index", pw_json_text(index->name));
    json_object_set_new(document, "snapshot", json_integer(index->snapshot));
    json_t *gpus = pw_cli_json_array(cli, "gpus");
    for (unsigned i = 0; i < report->gpus->len; i++)
        json_array_append_new(gpus, gpu_document(report, i));
    json_object_set_new(document, "driver", pw_json_text(report->driver));
    json_object_set_new(document, "glibc", pw_json_text(report->needs.glibc));
    json_object_set_new(document, "libstdcxx", pw_json_text(report->needs.libstdcxx));
    json_object_set_new(document, "host_libraries", sorted_names(report->needs.host_libraries));
    json_t *skipped = pw_cli_json_array(cli, "skipped");
    PW_FOREACH_VALUE(const PwSkippedLibrary, library, report->skipped)
        json_array_append_new(skipped,
                              json_pack("{ss so so}", "filename", library->entry->name->text,
                                        "path", pw_json_text(library->path), "reason",
                                        pw_json_text(library->reason)));
}

static void write_table(PwCli *cli, const PwMachineReport *report)
{
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "PROJECT", NULL);
    PW_FOREACH(const PwGpu, gpu, report->gpus)
        pw_table_cell(table, gpu->name);
    PW_FOREACH(const PwGpuRow, row, report->rows) {
        g_autofree char *title =
            g_strconcat(row->project, row->is_named ? "" : " (dependency)", NULL);
        pw_table_row(table, title, NULL);
        PW_FOREACH_VALUE(const PwGpuCell, cell, row->cells)
            pw_table_take_cell(
                table, g_strconcat(pw_gpu_support_text(cell->support),
                                   g_hash_table_size(cell->weaker_libraries) ? "*" : "", NULL));
    }
    pw_table_write(table, cli->results);
}

/* One line for each project with a * in the table. */
static void write_weaker_libraries(PwCli *cli, const PwGpuRow *row, const GPtrArray *gpus)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) affected = g_ptr_array_new();
    for (unsigned i = 0; i < gpus->len; i++) {
        g_autoptr(GPtrArray) names =
            pw_text_sorted_keys(g_array_index(row->cells, PwGpuCell, i).weaker_libraries);
        PW_FOREACH(char, name, names)
            g_hash_table_add(libraries, name);
        if (names->len > 0)
            g_ptr_array_add(affected, ((PwGpu *)g_ptr_array_index(gpus, i))->name);
    }
    g_autoptr(GPtrArray) sorted = pw_text_sorted_keys(libraries);
    g_autofree char *names = pw_text_list(sorted, MOST_LIBRARIES_NAMED);
    g_autofree char *where = pw_text_list(affected, G_MAXUINT);
    if (affected->len > 0)
        pw_cli_line(cli, "* %s has libraries that fall short on %s: %s", row->project, where,
                    names);
}

static void write_host_requirements(PwCli *cli, const PwMachineReport *report)
{
    const PwHostNeeds *needs = &report->needs;
    g_autoptr(GPtrArray) sonames = pw_text_sorted_keys(needs->host_libraries);
    g_autofree char *host = pw_text_list(sonames, G_MAXUINT);
    g_string_append_c(cli->results, '\n');
    pw_cli_line(cli, "Lowest driver:     %s", report->driver ?: "none is needed");
    pw_cli_line(cli, "Lowest glibc:      %s", needs->glibc ?: "any");
    if (needs->libstdcxx)
        pw_cli_line(cli, "Lowest libstdc++:  GLIBCXX_%s", needs->libstdcxx);
    pw_cli_line(cli, "From the host:     %s", *host ? host : "nothing beyond the manylinux base");
    PW_FOREACH_VALUE(const PwSkippedLibrary, library, report->skipped)
        pw_cli_line(cli, "Skipped:           %s in %s: %s", library->path,
                    library->entry->name->text, library->reason);
}

static void write_results(PwCli *cli, const char *index, const PwMachineReport *report)
{
    if (report->rows->len > 0)
        write_table(cli, report);
    else
        pw_cli_line(cli, "No wheel that was read has GPU code.");
    PW_FOREACH(const PwGpuRow, row, report->rows)
        write_weaker_libraries(cli, row, report->gpus);
    write_host_requirements(cli, report);
    unsigned errors = pw_problems_count(cli->problems, PW_SEVERITY_ERROR, index);
    g_string_append_c(cli->results, '\n');
    pw_cli_line(cli, "Judged %u install set%s: %u problem%s.%s", report->set_count,
                pw_text_plural(report->set_count), errors, pw_text_plural(errors),
                report->are_asked || report->rows->len == 0 ? ""
                                                            : " Give --gpu to judge a GPU too.");
}

bool pw_command_check(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) gpus = pw_gpus_new();
    if (!read_machine(&cli->options, gpus, error) || !pw_cli_open(cli, error))
        return false;
    g_autoptr(PwIndex) index = pw_lookup_reference(cli->mirror, cli->args[0], error);
    PwMachineRequest request = {index, cli->args + 1, gpus->len ? gpus : NULL, cli->options.driver,
                                cli->options.glibc};
    g_autoptr(PwMachineReport) report =
        index ? pw_check_machine(cli->mirror, &request, error) : NULL;
    if (!report)
        return false;
    fill_document(cli, index, report);
    write_results(cli, index->name, report);
    return true;
}
