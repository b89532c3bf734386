/* What a command changed, or in a dry run would. */
#pragma once

#include "cli/cli.h"

void pw_summary_of_commits(PwCli *cli);
void pw_summary_of_publications(PwCli *cli);
/* A line for each PwChange. */
void pw_summary_of_changes(PwCli *cli, const GPtrArray *changes, const char *indent);
/* "3 files (120.5 MB)" */
char *pw_summary_describe_files(const PwFileArray *files);
