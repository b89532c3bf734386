/* Chooses a release for each move, so that no index is worse off.
 *
 * Each pin is widened to the releases that are open to it, and the resolver proposes a set that
 * goes together. That set is then tried as exact pins, as a sync would judge them. What it objects
 * to is ruled out, and the resolver proposes again. */
#pragma once

#include "mirror/moves.h"

/* Sets `chosen`, and gives each release that is newer than that its obstacle. What an upstream
 * failed to give is added to `faults`, and the pins that need it stay. */
bool pw_moves_search(PwMoves *moves, PwProblems *faults, GError **error);
