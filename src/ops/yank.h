/* Hides releases or single files from installs that do not pin them exactly. */
#pragma once

#include "mirror/mirror.h"

/* `names` are requirements or filenames, and end with NULL. A NULL `reason` undoes a yank.
 * `with_dependents` does the same to the wheels that have no other choice than those. */
bool pw_yank(PwMirror *mirror, const char *index, char **names, const char *reason,
             bool with_dependents, GError **error);
