/* Reads the command line. */
#pragma once

#include "cli/cli.h"

/* Sets the command, its options and its arguments. For --help and --version it prints the answer
 * and leaves the arguments NULL. */
bool pw_options_parse(PwCli *cli, char **argv, GError **error);
