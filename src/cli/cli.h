/* One invocation: what was asked, and what will be printed. */
#pragma once

#include "base/json.h"
#include "mirror/mirror.h"

typedef struct {
    char *config, *upstream, *format, *pins, *reason, *wait;
    gboolean json, quiet, dry_run, strict, unhold, offline, allow_gaps, undo, repair, unknown;
    gboolean dependents;
    char **deny;
    char **gpus, *driver, *glibc;
    char *since;
    int older_than, limit; /* `limit` is G_MININT unless it is given */
} PwOptions;

typedef struct PwCommand PwCommand;

typedef struct {
    const PwCommand *command; /* NULL until it is known */
    PwOptions options;
    char **args; /* after the command's name, less the options */
    const PwEvents *events;
    PwConfig *config;
    PwMirror *mirror;        /* NULL until pw_cli_open() */
    GPtrArray *destinations; /* PwDestination to publish to at the end; NULL for all */

    PwProblems *problems;
    json_t *document;        /* the fields for --json */
    GString *results;        /* for stdout */
    GString *notes;          /* for stderr, after the problems */
    bool results_are_a_file; /* users redirect them, so --quiet must not leave the file empty */
} PwCli;

/* Opens the mirror as the command and its options ask, unless it is open. */
bool pw_cli_open(PwCli *cli, GError **error);
/* Adds one line to the results. A newline in the arguments cannot start another. */
void pw_cli_line(PwCli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A new array in the JSON document, which keeps it. */
json_t *pw_cli_json_array(PwCli *cli, const char *key);
/* Prints the problems, then the results or the JSON document. Returns the exit code. */
int pw_cli_print(PwCli *cli, int exit_code);
/* Whether stderr is a terminal that may have colour. */
bool pw_cli_has_colour(void);
