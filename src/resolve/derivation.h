/* Puts the proof that some pins have no solution into a few lines. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

/* `proof` has PwFact, in the order in which the search found them. The first dead end, which is
 * about the newest releases, gives the headline and the chains. The rest follow in a line each.
 * Releases of a project that need one other project are told as one range. */
PwExplanation pw_derivation_explain(PwChooser *chooser, const GPtrArray *proof);
/* The PwPin that the proof starts from, some perhaps twice. Constraints are not among them. */
GPtrArray *pw_derivation_pins(const GPtrArray *proof);
