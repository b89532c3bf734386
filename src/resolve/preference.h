/* The order in which to try candidates: pinned versions, then the CUDA's own, then the newest. */
#pragma once

#include "resolve/chooser.h"

/* Sorts candidates of one project, which come oldest first. A pin itself is not drawn to the
 * versions of other pins; a dependency is. */
PwReadiness pw_preference_sort(PwChooser *chooser, GPtrArray *candidates, bool is_pinned);
/* Whether a pin of this project, under any of its names, gives exactly this version. */
bool pw_preference_is_pinned_exactly(const PwChooser *chooser, const PwCandidate *candidate);
/* The name that [renames] gives the project, or NULL. */
const char *pw_preference_configured_name(const PwResolveContext *context, const char *project);
