/* Rewrites pin lists for another CUDA. */
#pragma once

#include "resolve/context.h"

/* The lists (PwPinList) under the names and versions of the context's CUDA, with their lines,
 * markers and comments. NULL while the catalogue has wants. */
GPtrArray *pw_port_lists(const PwResolveContext *context, const GPtrArray *lists,
                         PwProblems *problems);
