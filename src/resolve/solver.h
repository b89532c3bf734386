/* Chooses one release of each project so that every requirement holds, on the evaluator's target.
 *
 * It decides one project after another, and PubGrub learns from each conflict. What the catalogue
 * does not know yet is taken to need nothing, so that one search gathers every want at the same
 * depth. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/installer.h"
#include "resolve/solution.h"

#define PW_SOLVER_MAX_STEPS 20000000

/* `pins` (PwPin) apply to the target. `constraints` maps a project to a GPtrArray of PwPin. */
PwSolution *pw_solve_as(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints,
                        PwInstaller installer);
/* The same, as the context's mode has it. */
PwSolution *pw_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints);
/* One pin, with no constraints. */
PwSolution *pw_solve_alone(PwChooser *chooser, const PwPin *pin);
