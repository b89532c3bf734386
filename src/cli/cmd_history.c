/* log and diff. */
#include "base/groups.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/summary.h"
#include "db/runs.h"
#include "input/moment.h"
#include "mirror/lookup.h"
#include "mirror/status.h"

#define DEFAULT_RUNS 20

static json_t *write_snapshot(PwCli *cli, const PwSnapshot *snapshot)
{
    pw_cli_line(cli, "  %s@%u", snapshot->index, snapshot->number);
    pw_summary_of_changes(cli, snapshot->changes, "    ");
    return json_pack("{so si so so}", "index", pw_json_text(snapshot->index), "snapshot",
                     (int)snapshot->number, "created_at", pw_json_text(snapshot->created_at),
                     "changes", pw_document_changes(snapshot->changes));
}

static json_t *write_run(PwCli *cli, const PwRun *run, const GPtrArray *snapshots)
{
    const char *ending = !run->finished_at ? ", unfinished" : run->exit_code ? ", failed" : "";
    pw_cli_line(cli, "run %" G_GINT64_FORMAT "  %s  %s by %s%s", run->id, run->started_at,
                run->command, run->user ? run->user : "unknown", ending);
    json_t *object = pw_document_run(run);
    pw_log_purge(cli, run->id, object);
    json_t *made = json_array();
    PW_FOREACH(const PwSnapshot, snapshot, snapshots)
        json_array_append_new(made, write_snapshot(cli, snapshot));
    json_object_set_new(object, "snapshots", made);
    return object;
}

static bool count_runs_since(PwCli *cli, unsigned *count, GError **error)
{
    g_autofree char *since = pw_moment_parse(cli->options.since, PW_START_OF_DAY, error);
    if (!since)
        return pw_fail_prefix(error, "--since");
    const char *name = cli->args[0];
    const PwIndexRecord *record = name ? pw_lookup_record(cli->mirror, name, error) : NULL;
    *count = pw_db_count_runs_since(cli->mirror->db, record ? record->index->name : NULL, since);
    return record || !name;
}

bool pw_command_log(PwCli *cli, GError **error)
{
    int asked = cli->options.limit;
    if (asked == G_MININT)
        asked = cli->options.since ? 0 : DEFAULT_RUNS;
    if (asked < 0)
        return pw_fail(error, PW_ERROR_USAGE, "--limit takes 0 or more");
    unsigned limit = asked ? (unsigned)asked : G_MAXUINT, recent = G_MAXUINT;
    g_auto(PwLog) log = {0};
    if (!pw_cli_open(cli, error) ||
        (cli->options.since && !count_runs_since(cli, &recent, error)) ||
        !pw_log_read(cli->mirror, cli->args[0], MIN(limit, recent), &log, error))
        return false;
    g_autoptr(GHashTable) by_run = pw_groups_new();
    PW_FOREACH(PwSnapshot, snapshot, log.snapshots) {
        g_autofree char *run = g_strdup_printf("%" G_GINT64_FORMAT, snapshot->run);
        pw_groups_add(by_run, run, snapshot);
    }
    json_t *runs = pw_cli_json_array(cli, "runs");
    PW_FOREACH(const PwRun, run, log.runs) {
        g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, run->id);
        json_array_append_new(runs, write_run(cli, run, g_hash_table_lookup(by_run, id)));
    }
    if (!log.runs->len)
        g_string_assign(cli->notes, cli->options.since ? "Nothing is on record since then.\n"
                                                       : "Nothing is on record yet.\n");
    if (log.runs->len == limit)
        g_string_printf(cli->notes, "These are the last %u; --limit 0 shows all.\n", limit);
    return true;
}

bool pw_command_diff(PwCli *cli, GError **error)
{
    if (!pw_cli_open(cli, error))
        return false;
    g_autoptr(PwIndex) before = pw_lookup_reference(cli->mirror, cli->args[0], error);
    g_autoptr(PwIndex) after =
        before ? pw_lookup_reference(cli->mirror, cli->args[1], error) : NULL;
    if (!after)
        return false;
    g_autoptr(GPtrArray) changes = pw_changes_between(before, after);
    pw_summary_of_changes(cli, changes, "");
    json_object_set_new(cli->document, "changes", pw_document_changes(changes));
    if (!changes->len)
        g_string_assign(cli->notes, "They are the same.\n");
    return true;
}
