/* Exact pins that bring no dependencies, as those of a lock, have no bearing on each other. Each
 * takes its best release, which spares a long list the search. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/installer.h"
#include "resolve/solution.h"

/* The solution that pw_solve_as() would find for the same arguments. NULL if the pins are not of
 * that kind, or if one of them cannot be met or must wait for the catalogue. */
PwSolution *pw_exact_pins_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints,
                                const PwInstaller *installer);
