/* An upstream on disk: an index with a folder for each project, a plain folder of wheels and of
 * pages of links, or one such page. */
#pragma once

#include "model/project.h"

typedef struct PwFolder PwFolder;

/* Lists the folder, once for all projects. If it cannot: PW_ERROR_UNREACHABLE. */
PwFolder *pw_folder_open(const PwUpstream *upstream, const char *url, GError **error);
void pw_folder_free(PwFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFolder, pw_folder_free)
/* Fills a new `project`, or fails with PW_ERROR_NOT_FOUND if nothing there is of that name. */
bool pw_folder_read(const PwFolder *folder, PwProject *project, GError **error);
