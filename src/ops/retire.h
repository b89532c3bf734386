/* Unpublishes an index that has left the config. Its history stays. */
#pragma once

#include "mirror/mirror.h"

bool pw_retire(PwMirror *mirror, const char *index, GError **error);
