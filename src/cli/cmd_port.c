#include "cli/commands.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/port.h"

static void write_pin(GString *out, const PwPin *pin)
{
    g_string_append(out, pin->requirement->text);
    if (pin->marker)
        g_string_append_printf(out, "; %s", pin->marker);
    for (char **hash = pin->hashes; hash && *hash; hash++)
        g_string_append_printf(out, " \\\n    --hash=%s", *hash);
    if (pin->comment)
        g_string_append_printf(out, "  %s", pin->comment);
}

static void write_lists(GString *out, const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists) {
        const GPtrArray *lines = list->lines;
        PW_FOREACH(const PwPinLine, line, lines) {
            if (line->pin)
                write_pin(out, line->pin);
            else
                g_string_append(out, line->text);
            g_string_append_c(out, '\n');
        }
    }
    g_strdelimit(out->str, "\t", ' ');
}

static const char *readiness(const PwOutcome *outcome, PwTargetSet platform)
{
    PwTargetSet wanted = pw_target_set_intersect(outcome->wanted, platform);
    PwTargetSet lacking = pw_target_set_intersect(outcome->lacking, platform);
    if (!pw_target_set_any(wanted))
        return "excluded";
    if (pw_target_set_equal(lacking, wanted) || (outcome->failed && !pw_target_set_any(lacking)))
        return "missing";
    return pw_target_set_any(lacking) ? "partial" : "ready";
}

static json_t *add_row(PwTable *table, const PwTargets *targets, const PwOutcome *outcome)
{
    json_t *platforms = json_object();
    pw_table_row(table, outcome->pin->requirement->text, NULL);
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        const char *word = readiness(outcome, pw_targets_of_platform(targets, i));
        pw_table_cell(table, word);
        json_object_set_new(platforms, pw_platform_text(targets->platforms->pdata[i]),
                            json_string(word));
    }
    return json_pack("{so ss so}", "place", pw_json_text(outcome->pin->place), "requirement",
                     outcome->pin->requirement->text, "platforms", platforms);
}

static void write_readiness(PwCli *cli, const PwIndexConfig *config, const GArray *outcomes)
{
    g_autoptr(PwTable) table = pw_table_new();
    pw_table_row(table, "PIN", NULL);
    PW_FOREACH(const PwPlatform, platform, config->targets->platforms)
        pw_table_cell(table, pw_platform_text(platform));
    json_t *pins = pw_cli_json_array(cli, "pins");
    bool has_gaps = false;
    PW_FOREACH_VALUE(const PwOutcome, outcome, outcomes) {
        json_array_append_new(pins, add_row(table, config->targets, outcome));
        has_gaps = has_gaps || pw_target_set_any(outcome->lacking);
    }
    bool is_ready = outcomes->len && !pw_mirror_has_errors(cli->mirror, NULL);
    const char *ready_text = has_gaps ? "ready to adopt, with gaps" : "ready to adopt";
    json_object_set_new(cli->document, "ready", json_boolean(is_ready));
    if (!outcomes->len) {
        g_string_append(cli->notes, "There is no pin that can be ported.\n");
        return;
    }
    pw_table_write(table, cli->notes);
    g_string_append_printf(cli->notes, "CUDA %u.%u is %s.\n", config->cuda.major,
                           config->cuda.minor,
                           is_ready ? ready_text : "not ready: change the pins that are missing");
}

bool pw_command_port(PwCli *cli, GError **error)
{
    const PwIndexConfig *index = pw_lookup_configured(cli->config, cli->args[0], error);
    g_autoptr(GError) failure = NULL;
    PwCuda cuda;
    if (index && !pw_cuda_parse(cli->args[1], &cuda, &failure))
        return pw_fail(error, PW_ERROR_USAGE, "%s", failure->message);
    g_auto(PwPort) port = {0};
    if (!index || !pw_cli_open(cli, error) || !pw_port(cli->mirror, index, cuda, &port, error))
        return false;
    const PwPlanning *planning = port.planning;
    cli->results_are_a_file = true;
    write_lists(cli->results, planning->lists);
    json_object_set_new(cli->document, "requirements", pw_json_text(cli->results->str));
    write_readiness(cli, &port.config, planning->plan->outcomes);
    return true;
}
