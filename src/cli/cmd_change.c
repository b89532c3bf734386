/* The commands that change indexes. All end with the same summary, so each only hands on its
 * arguments. */
#include "cli/commands.h"
#include "mirror/lookup.h"
#include "ops/add.h"
#include "ops/promote.h"
#include "ops/remove.h"
#include "ops/retire.h"
#include "ops/rollback.h"
#include "ops/sync.h"
#include "ops/yank.h"

bool pw_command_sync(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) indexes = pw_lookup_all_configured(cli->config, cli->args, error);
    PwSyncRequest request = {indexes, cli->options.unhold};
    return indexes && pw_cli_open(cli, error) && pw_sync(cli->mirror, &request, error);
}

bool pw_command_add(PwCli *cli, GError **error)
{
    cli->config->policy.allows_gaps = cli->options.allow_gaps;
    const PwIndexConfig *index = pw_lookup_configured(cli->config, cli->args[0], error);
    return index && pw_cli_open(cli, error) && pw_add(cli->mirror, index, cli->args + 1, error);
}

bool pw_command_remove(PwCli *cli, GError **error)
{
    return pw_cli_open(cli, error) &&
           pw_remove(cli->mirror, cli->args[0], cli->args + 1, cli->options.dependents, error);
}

bool pw_command_yank(PwCli *cli, GError **error)
{
    const PwOptions *options = &cli->options;
    if (options->undo && options->reason)
        return pw_fail(error, PW_ERROR_USAGE, "--undo takes no --reason");
    const char *reason = options->reason || options->undo ? options->reason : "";
    return pw_cli_open(cli, error) &&
           pw_yank(cli->mirror, cli->args[0], cli->args + 1, reason, options->dependents, error);
}

bool pw_command_promote(PwCli *cli, GError **error)
{
    const PwIndexConfig *destination = pw_lookup_configured(cli->config, cli->args[1], error);
    return destination && pw_cli_open(cli, error) &&
           pw_promote(cli->mirror, cli->args[0], destination, cli->args + 2, error);
}

bool pw_command_rollback(PwCli *cli, GError **error)
{
    /* `log` prints snapshots as INDEX@SNAPSHOT, so that form is taken too. */
    g_auto(GStrv) parts = g_strsplit(cli->args[0], "@", 2);
    bool is_joined = !cli->args[1] && parts[0] && parts[1];
    return pw_cli_open(cli, error) && pw_rollback(cli->mirror, is_joined ? parts[0] : cli->args[0],
                                                  is_joined ? parts[1] : cli->args[1], error);
}

bool pw_command_retire(PwCli *cli, GError **error)
{
    return pw_cli_open(cli, error) && pw_retire(cli->mirror, cli->args[0], error);
}
