/* When a==1 needs b==1 and both move on to 2, neither page can be replaced first. So for a while
 * the page of b is a union page: it has the links of its old text and of its new one. */
#pragma once

#include "publish/destination.h"

/* Writes below `folder` the union page for one of the four files of a project's page. */
bool pw_union_page_write(const char *root, PwDestinationFs *fs, const char *path,
                         const char *folder, GError **error);
