/* When a==1 needs b==1 and both move on to 2, neither page can be replaced first. So for a while
 * the page of b is a bridge: it has the links of its old text and of its new one. */
#pragma once

#include "publish/far.h"

/* Writes below `folder` the bridge for one of the four files of a project's page. */
bool pw_bridge_write(const char *root, PwFar *far, const char *path, const char *folder,
                     GError **error);
