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

/* What a command does with a pattern, such as 'nightly/cu1*', for its one INDEX. */
typedef enum {
    PW_PATTERN_NONE,      /* it takes none, or a list that it looks up itself */
    PW_PATTERN_EACH,      /* it runs for each index that matches */
    PW_PATTERN_PAIRS,     /* likewise, and its second argument takes what "*" matched */
    PW_PATTERN_WHERE_HAD, /* it runs for each later argument, in each index that has that */
    PW_PATTERN_LEFT,      /* it runs for each matching index that has left the config */
} PwPatternUse;

struct PwCommand {
    const char *name;
    const char *usage; /* its arguments; the brackets and dots say how many it takes */
    const char *options;
    PwCommandNeeds needs;
    bool (*run)(PwCli *cli, GError **error);
    const char *summary;
    const char *example; /* the arguments and options */
    const char *heading; /* in --help, if a group of commands starts here */
    PwPatternUse pattern;
    bool only_proposes; /* so that one transaction can commit for every index */
    bool keeps_going;   /* an error in one index does not hold back the others */
    bool resumes;       /* run again after it failed to finish, it finishes and does no more */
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
bool pw_command_bump(PwCli *cli, GError **error);
bool pw_command_port(PwCli *cli, GError **error);
bool pw_command_add(PwCli *cli, GError **error);
bool pw_command_import(PwCli *cli, GError **error);
bool pw_command_remove(PwCli *cli, GError **error);
bool pw_command_yank(PwCli *cli, GError **error);
bool pw_command_promote(PwCli *cli, GError **error);
bool pw_command_rollback(PwCli *cli, GError **error);
bool pw_command_retire(PwCli *cli, GError **error);
bool pw_command_audit(PwCli *cli, GError **error);
bool pw_command_purge(PwCli *cli, GError **error);
bool pw_command_verify(PwCli *cli, GError **error);
bool pw_command_gc(PwCli *cli, GError **error);
bool pw_command_publish(PwCli *cli, GError **error);

/* For `log`: if the run was a purge, says of what, in a line and in the run's JSON object. */
void pw_log_purge(PwCli *cli, gint64 run, json_t *object);
