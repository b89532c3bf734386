/* Deletes the files that no index has used for a while. */
#pragma once

#include "mirror/mirror.h"

/* Appends the files that go, or in a dry run would, to `deleted`. With the mirror's
 * `deletes_unknown`, those that the database does not know go too. */
bool pw_gc(PwMirror *mirror, unsigned days, PwFileArray *deleted, GError **error);
