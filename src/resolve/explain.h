/* Puts a dead end of the search into words. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

/* Why no candidate meets `dependencies` (PwDependency, on one project). */
PwExplanation pw_explain_no_candidate(PwChooser *chooser, const GPtrArray *dependencies);
/* `headline`, with the chain that led to `dependency`. */
PwExplanation pw_explain_dependency(PwCandidates *known, const PwDependency *dependency,
                                    const char *headline);
