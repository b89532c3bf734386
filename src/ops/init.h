/* Writes a starter config and pin list. */
#pragma once

#include "base/error.h"

/* Overwrites nothing. Appends the paths that it wrote to `written`. */
bool pw_init(const char *directory, GPtrArray *written, GError **error);
