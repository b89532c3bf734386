/* A line of the block list whose name has wildcards: "corp-*", or "*-nightly<2". */
#pragma once

#include "model/pin.h"

bool pw_block_pattern_is_in(const char *text);
/* Its requirement's `project` is the normalised pattern. */
PwPin *pw_block_pattern_parse(const char *text, const char *place, GError **error);
