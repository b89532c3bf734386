/* Makes an earlier snapshot's files the newest snapshot, and holds the index against sync. */
#pragma once

#include "mirror/mirror.h"

/* With a NULL `snapshot`, goes to the one before. "0" is the empty index. */
bool pw_rollback(PwMirror *mirror, const char *index, const char *snapshot, GError **error);
