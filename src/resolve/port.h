/* Rewrites pin lists for another CUDA. */
#pragma once

#include "resolve/scope.h"

/* The lists (PwPinList) under the names and versions of the scope's CUDA, with their lines,
 * markers and comments. NULL while the catalogue has wants. */
GPtrArray *pw_port_lists(const PwScope *scope, const GPtrArray *lists, GPtrArray *problems);
