/* The pages of an index that something else has written, where ours are to go. A copy of each is
 * kept in STATE, from which a later import reads what the first one could not take. */
#pragma once

#include "model/config.h"
#include "model/index.h"

/* Whether nothing but such pages, or our own, is where the project's page goes; with a NULL
 * project, the index's own page. */
bool pw_takeover_is_possible(const char *root, const char *index, const char *project);
/* Keeps a copy of each page that `index` is about to replace. */
bool pw_takeover_save_pages(const PwConfig *config, const PwIndex *index, GError **error);
/* For a page's `path` under the root: itself if it is not ours, else where its copy would be. */
char *pw_takeover_old_page(const PwConfig *config, const char *path);
