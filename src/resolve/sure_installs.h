/* Tells which wheels of an index are sure to install, without a search for each.
 *
 * Wheels that install together install one by one too. A search for each of many projects that need
 * each other would cost the square of their number. */
#pragma once

#include "resolve/context.h"

/* The set of those `pins` (PwPin of one file each) that are sure to install from the context's
 * index, with pip and with uv, on every target that their file runs on. The others may or may not:
 * each needs its own search. */
GHashTable *pw_sure_installs(const PwResolveContext *context, const GPtrArray *pins);
