/* The pages for people: ROOT/index.html and ROOT/browse/. */
#pragma once

#include "model/status.h"

/* Writes those that differ on disk, and removes those of indexes that are gone. A file in the way
 * that is not ours stays, with a warning in `problems`. */
bool pw_browse_render(const PwConfig *config, const PwStatus *status, PwProblems *problems,
                      GError **error);
