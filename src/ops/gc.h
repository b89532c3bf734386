/* Deletes the files of the pool that no index has used for a while. */
#pragma once

#include "mirror/mirror.h"

/* Appends the files that go, or in a dry run would, to `deleted`. */
bool pw_gc(PwMirror *mirror, unsigned days, PwFileArray *deleted, GError **error);
