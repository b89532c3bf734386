/* Picks up after a crash, and after a mishap to root or to the database. */
#pragma once

#include "mirror/mirror.h"

/* Refuses a root that is another mirror's, and one that is behind unless this command refills it.
 * Where root is ahead, takes its word, so that nothing published is dropped. A writer stores that,
 * clears away temporary files and finishes half-written pages. */
bool pw_recover(PwMirror *mirror, GError **error);
/* For a reader that knows that no writer runs: takes root's word, in memory, where it is ahead. */
bool pw_recover_from_root(PwMirror *mirror, GError **error);
