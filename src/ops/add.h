/* Publishes local wheels, after mirroring what they need. */
#pragma once

#include "mirror/mirror.h"

/* `paths` ends with NULL. */
bool pw_add(PwMirror *mirror, const PwIndexConfig *index, char **paths, GError **error);
