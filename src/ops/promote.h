/* Adds releases of one index, and what they need, to another: the same bytes, and no network. */
#pragma once

#include "mirror/mirror.h"

/* `source` is INDEX or INDEX@SNAPSHOT. With no `requirements`, all of it is promoted. */
bool pw_promote(PwMirror *mirror, const char *source, const PwIndexConfig *destination,
                char **requirements, GError **error);
