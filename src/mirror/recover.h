/* Picks up after a crash, and after the loss of the database. */
#pragma once

#include "mirror/mirror.h"

/* Where the tree is ahead of the database, takes the tree's word, so that nothing published is
 * dropped. A writer stores that, clears away temporary files and finishes half-written pages. */
bool pw_recover(PwMirror *mirror, GError **error);
/* Likewise, but searches the whole tree for indexes that neither database nor config names. */
bool pw_recover_strays(PwMirror *mirror, GError **error);
