/* Runs the command: once, or for each index that a pattern in its arguments matches. */
#pragma once

#include "cli/cli.h"

bool pw_cli_run(PwCli *cli, GError **error);
