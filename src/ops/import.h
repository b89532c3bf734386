/* Takes every file of indexes that something else has made. */
#pragma once

#include "mirror/old_index.h"

/* `imports` are PwImport. All are committed in one transaction. */
bool pw_import(PwMirror *mirror, const GArray *imports, GError **error);
