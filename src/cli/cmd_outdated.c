#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/outdated.h"

static json_t *update_document(const PwUpdate *update)
{
    return json_pack("{so so* ss ss}", "index", pw_json_text(update->config->name), "place",
                     update->pin ? pw_json_text(update->pin->place) : NULL, "project",
                     update->project, "version", update->current);
}

static char *note_on(const PwUpdate *update, const PwNewer *newer)
{
    if (!newer->obstacle)
        return g_strdup(update->pin ? "" : "the next sync takes it");
    bool is_in_lacks = newer->obstacle == PW_OBSTACLE_TARGETS && pw_target_set_any(newer->lacking);
    return g_strndup(newer->why, is_in_lacks ? 0 : strcspn(newer->why, "\n"));
}

/* The table goes down to the newest release that fits, and has each other obstacle once. */
static void write_rows(PwTable *table, const PwUpdate *update)
{
    unsigned shown = 0;
    PW_FOREACH(const PwNewer, newer, update->newer) {
        if (shown & 1U << newer->obstacle && newer->obstacle != PW_OBSTACLE_TARGETS)
            continue;
        pw_table_row(table, shown ? "" : update->config->name, NULL);
        if (update->pin)
            pw_table_cell(table, shown ? "" : update->pin->place);
        pw_table_cell(table, shown ? "" : update->project);
        pw_table_cell(table, shown ? "" : update->current);
        pw_table_cell(table, pw_version_text(newer->version));
        pw_table_take_cell(table, pw_targets_describe(update->config->targets, newer->lacking));
        pw_table_take_cell(table, note_on(update, newer));
        if (!newer->obstacle)
            break;
        shown |= 1U << newer->obstacle;
    }
}

static json_t *write_update(PwTable *table, const PwUpdate *update)
{
    write_rows(table, update);
    json_t *releases = json_array();
    PW_FOREACH(const PwNewer, newer, update->newer)
        json_array_append_new(
            releases,
            json_pack("{ss so ss? so}", "version", pw_version_text(newer->version), "lacks",
                      pw_document_targets(update->config->targets, newer->lacking), "obstacle",
                      pw_obstacle_name(newer->obstacle), "message", pw_json_text(newer->why)));
    json_t *object = update_document(update);
    json_object_set_new(object, "newer", releases);
    return object;
}

static void write_updates(PwCli *cli, const GPtrArray *indexes, const PwUpdates *updates)
{
    g_autoptr(PwTable) pin_table = pw_table_new();
    g_autoptr(PwTable) dependency_table = pw_table_new();
    pw_table_row(pin_table, "INDEX", "PIN", "PROJECT", "VERSION", "NEWER", "LACKS", "NOTE", NULL);
    pw_table_row(dependency_table, "INDEX", "PROJECT", "VERSION", "NEWER", "LACKS", "NOTE", NULL);
    json_t *pins = pw_cli_json_array(cli, "outdated");
    json_t *dependencies = pw_cli_json_array(cli, "dependencies");
    PW_FOREACH(const PwUpdate, update, updates)
        if (update->newer->len && g_ptr_array_find((GPtrArray *)indexes, update->config, NULL))
            json_array_append_new(update->pin ? pins : dependencies,
                                  write_update(update->pin ? pin_table : dependency_table, update));
    if (json_array_size(pins))
        pw_table_write(pin_table, cli->results);
    else if (!pw_mirror_has_errors(cli->mirror, NULL))
        pw_cli_line(cli, "No pin has a newer release within its CUDA.");
    if (json_array_size(dependencies)) {
        g_string_append(cli->results, "\nDependencies with newer releases:\n");
        pw_table_write(dependency_table, cli->results);
    }
}

static void write_drift(PwCli *cli, const GPtrArray *groups)
{
    json_t *drift = pw_cli_json_array(cli, "drift");
    g_autoptr(PwTable) table = pw_table_new();
    PW_FOREACH(const GPtrArray, group, groups) {
        if (json_array_size(drift))
            pw_table_row(table, "", NULL);
        else
            g_string_append(cli->results, "\nDrift between sibling indexes:\n");
        json_t *pins = json_array();
        PW_FOREACH(const PwUpdate, update, group) {
            pw_table_row(table, "", update->config->name, update->project, update->current,
                         update->pin->place, NULL);
            json_array_append_new(pins, update_document(update));
        }
        json_array_append_new(drift, pins);
    }
    pw_table_write(table, cli->results);
}

bool pw_command_outdated(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) indexes = pw_lookup_all_configured(cli->config, cli->args, error);
    g_auto(PwOutdated) found = {0};
    if (!indexes || !pw_cli_open(cli, error) || !pw_outdated(cli->mirror, indexes, &found, error))
        return false;
    write_updates(cli, indexes, found.updates);
    write_drift(cli, found.drift);
    return true;
}
