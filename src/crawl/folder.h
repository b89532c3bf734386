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

/* Says which file holds the page that belongs at `path`, or NULL if there is none to read. */
typedef struct {
    char *(*find)(const char *path, void *data);
    void *data;
} PwPageFinder;

/* Adds a PwProject for each subfolder to `projects`, and fills `top` from the folder itself. A
 * folder with a page has the files that the page lists; any other has those that lie in it.
 * `finder` may be NULL. */
void pw_folder_read_all(const char *url, const PwPageFinder *finder, PwProject *top,
                        GPtrArray *projects);
/* Gives the link the validator, and if it has none the size, of a file. False if that is none. */
bool pw_folder_describe_file(PwLink *link, const char *path);
