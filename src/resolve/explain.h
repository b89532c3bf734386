/* Puts a dead end of the search into words. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

/* Whether the chooser has a candidate for `dependencies` (PwDependency, on one project). */
bool pw_explain_has_candidates(PwChooser *chooser, const GPtrArray *dependencies);
/* Why it has none, without chains. If one dependency alone is to blame, only that one is kept. */
PwExplanation pw_explain_no_candidate(PwChooser *chooser, GPtrArray *dependencies);
/* For a requirement with a URL, or with a marker that cannot be evaluated. */
PwExplanation pw_explain_unmirrorable(PwCandidates *known, const PwRequirement *requirement);
/* `headline`, with the chain that led to `dependency`. */
PwExplanation pw_explain_dependency(PwCandidates *known, const PwDependency *dependency,
                                    const char *headline);
/* All of it, with the targets that it is about where they matter. */
char *pw_explanation_text(const PwExplanation *explanation, const PwTargets *targets,
                          PwTargetSet set);
