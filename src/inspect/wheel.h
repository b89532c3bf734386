/* Reads the facts of a wheel. Nothing is unpacked to disk, and nothing is run. */
#pragma once

#include "base/zip.h"
#include "model/facts.h"

#define PW_MAX_LIBRARY_SIZE ((guint64)4 << 30)
#define PW_MAX_LIBRARIES_SIZE ((guint64)16 << 30)

/* What is wrong inside the wheel becomes one of its facts. This fails only if another try could
 * help: the file cannot be read, or the run is stopped. Safe on any thread. */
PwWheelFacts *pw_inspect_wheel(const char *path, GError **error);
/* For a wheel with no library, whose list of members tells all. NULL for any other. */
PwWheelFacts *pw_inspect_plain_wheel(zip_t *zip);
