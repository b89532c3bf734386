/* Takes every file of indexes that something else has made. */
#pragma once

#include "mirror/old_index.h"

/* `imports` are PwImport. Each is committed before the next begins. */
bool pw_import(PwMirror *mirror, const GArray *imports, GError **error);
