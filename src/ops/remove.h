/* Takes releases or single files out of an index. */
#pragma once

#include "mirror/mirror.h"

/* `names` are requirements or filenames, and end with NULL. The gate refuses while a pin needs one
 * of them, or a published wheel does; `with_dependents` takes those wheels out too. */
bool pw_remove(PwMirror *mirror, const char *index, char **names, bool with_dependents,
               GError **error);
