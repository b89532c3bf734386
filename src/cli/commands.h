/* The table of commands. */
#pragma once

#include "cli/cli.h"

typedef enum {
    PW_NEEDS_NOTHING,
    PW_NEEDS_TO_READ,
    PW_NEEDS_TO_CHECK, /* the lock, and with --repair to write */
    PW_NEEDS_TO_WRITE,
    PW_NEEDS_TO_COMMIT, /* to write, and it ends with a summary of the indexes that it changed */
} PwCommandNeeds;

struct PwCommand {
    const char *name;
    const char *usage; /* its arguments; the brackets and dots say how many it takes */
    const char *options;
    PwCommandNeeds needs;
    bool (*run)(PwCli *cli, GError **error);
    const char *summary;
};

/* Ends with a NULL name. */
extern const PwCommand pw_commands[];

bool pw_command_init(PwCli *cli, GError **error);
bool pw_command_sync(PwCli *cli, GError **error);
bool pw_command_status(PwCli *cli, GError **error);
bool pw_command_list(PwCli *cli, GError **error);
bool pw_command_why(PwCli *cli, GError **error);
bool pw_command_check(PwCli *cli, GError **error);
bool pw_command_log(PwCli *cli, GError **error);
bool pw_command_diff(PwCli *cli, GError **error);
bool pw_command_outdated(PwCli *cli, GError **error);
bool pw_command_port(PwCli *cli, GError **error);
bool pw_command_add(PwCli *cli, GError **error);
bool pw_command_remove(PwCli *cli, GError **error);
bool pw_command_yank(PwCli *cli, GError **error);
bool pw_command_promote(PwCli *cli, GError **error);
bool pw_command_rollback(PwCli *cli, GError **error);
bool pw_command_retire(PwCli *cli, GError **error);
bool pw_command_verify(PwCli *cli, GError **error);
bool pw_command_gc(PwCli *cli, GError **error);
bool pw_command_publish(PwCli *cli, GError **error);
