#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/outdated.h"

static json_t *pin_document(const PwUpdate *update)
{
    return json_pack("{so so ss ss}", "index", pw_json_text(update->config->name), "place",
                     pw_json_text(update->pin->place), "project", update->project, "version",
                     update->current);
}

/* The table goes down to the newest release that every target can have. */
static json_t *write_update(PwTable *table, const PwUpdate *update)
{
    const PwTargets *targets = update->config->targets;
    json_t *releases = json_array();
    bool is_shown = true;
    for (unsigned i = 0; i < update->newer->len; i++) {
        const PwNewer *newer = &g_array_index(update->newer, PwNewer, i);
        json_array_append_new(releases, json_pack("{ss so}", "version", newer->version, "lacks",
                                                  pw_document_targets(targets, newer->lacking)));
        if (!is_shown)
            continue;
        if (i == 0)
            pw_table_row(table, update->config->name, update->pin->place, update->project,
                         update->current, newer->version, NULL);
        else
            pw_table_row(table, "", "", "", "", newer->version, NULL);
        pw_table_take_cell(table, pw_targets_describe(targets, newer->lacking));
        is_shown = pw_target_set_any(newer->lacking);
    }
    json_t *object = pin_document(update);
    json_object_set_new(object, "newer", releases);
    return object;
}

static json_t *write_drift(PwTable *table, const GPtrArray *group)
{
    json_t *pins = json_array();
    PW_FOREACH(const PwUpdate, update, group) {
        pw_table_row(table, "", update->config->name, update->project, update->current,
                     update->pin->place, NULL);
        json_array_append_new(pins, pin_document(update));
    }
    return pins;
}

bool pw_command_outdated(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) indexes = pw_lookup_all_configured(cli->config, cli->args, error);
    g_auto(PwOutdated) found = {0};
    if (!indexes || !pw_cli_open(cli, error) || !pw_outdated(cli->mirror, indexes, &found, error))
        return false;
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "INDEX", "PIN", "PROJECT", "VERSION", "NEWER", "LACKS", NULL);
    json_t *outdated = pw_cli_json_array(cli, "outdated");
    PW_FOREACH(const PwUpdate, update, found.updates)
        if (update->newer->len && g_ptr_array_find(indexes, update->config, NULL))
            json_array_append_new(outdated, write_update(table, update));
    if (json_array_size(outdated))
        pw_table_write(table, cli->results);
    else if (!pw_mirror_has_errors(cli->mirror, NULL))
        pw_cli_line(cli, "No pin has a newer release within its CUDA.");
    json_t *drift = pw_cli_json_array(cli, "drift");
    g_autoptr(PwTable) drifted = pw_table_new();
    for (unsigned i = 0; i < found.drift->len; i++) {
        if (i)
            pw_table_row(drifted, "", NULL);
        else
            g_string_append(cli->results, "\nDrift between sibling indexes:\n");
        json_array_append_new(drift, write_drift(drifted, found.drift->pdata[i]));
    }
    pw_table_write(drifted, cli->results);
    return true;
}
