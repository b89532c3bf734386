#include "cli/commands.h"

static PwAccess access_for(const PwCli *cli)
{
    if (cli->command->needs == PW_NEEDS_TO_READ)
        return PW_ACCESS_READ;
    if (cli->command->needs == PW_NEEDS_TO_CHECK)
        return cli->options.repair ? PW_ACCESS_WRITE : PW_ACCESS_LOCK;
    return cli->options.dry_run ? PW_ACCESS_DRY_RUN : PW_ACCESS_WRITE;
}

bool pw_cli_open(PwCli *cli, GError **error)
{
    if (cli->mirror)
        return true;
    PwOpening opening = {.command = cli->command->name,
                         .access = access_for(cli),
                         .arguments = cli->args,
                         .offline = cli->options.offline,
                         .repair = cli->options.repair,
                         .events = cli->events};
    cli->mirror = pw_mirror_open(cli->config, &opening, cli->problems, error);
    return cli->mirror != NULL;
}
