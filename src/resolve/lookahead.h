/* Follows a deep chain of dependencies between two plans.
 *
 * Each round of fetching shows one more step of a chain, so to plan after every round would cost
 * the square of its length. Past a depth that real projects do not reach, the rounds only follow
 * the newest candidates of what the last plan was waiting for. */
#pragma once

#include "resolve/chooser.h"

PwLookahead *pw_lookahead_new(void);
void pw_lookahead_free(PwLookahead *lookahead);

/* A search has to wait for the candidates or the metadata that `dependency` leads to. */
void pw_lookahead_note(const PwChooser *chooser, const PwDependency *dependency);
/* Goes on from there. True if that leaves wants, and then a plan would be premature. */
bool pw_lookahead_advance(const PwResolveContext *context);
