/* Chooses one release of each project so that every requirement holds, on the evaluator's target.
 *
 * A depth-first search that, at a dead end, jumps back to the latest decision that had a part in
 * it. What the catalogue does not know yet is taken to need nothing, so that one search gathers
 * every want at the same depth. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

#define PW_SOLVER_MAX_BACKTRACKS 50000

/* `pins` (PwPin) apply to the target. `constraints` maps a project to a GPtrArray of PwPin. */
PwSolution *pw_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints);
