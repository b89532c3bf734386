/* `cooldown`: an upload that is too young is taken only where nothing older will do. */
#pragma once

#include "resolve/solution.h"

/* False for whatever the index has already, added wheels included. */
bool pw_cooldown_holds(const PwResolveContext *context, const PwCandidate *candidate);
/* Of `candidates`, which are sorted by version, drops each young file whose release has an older
 * wheel among them, since a file that joins an old release is as new as any. Or drops them `all`.
 */
void pw_cooldown_drop_young(const PwResolveContext *context, GPtrArray *candidates, bool all);
/* How many young releases the solution takes. */
unsigned pw_cooldown_count(const PwResolveContext *context, const PwSolution *solution);
/* Whether it takes one that no pin names. */
bool pw_cooldown_holds_dependency(const PwResolveContext *context, const PwSolution *solution);
/* "uploaded at TIME, so the cooldown lasts until TIME", for the youngest file of that version. */
char *pw_cooldown_describe(const PwResolveContext *context, const PwProjectCandidates *available,
                           const PwVersion *version);
