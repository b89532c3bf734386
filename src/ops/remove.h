/* Takes releases out of an index. */
#pragma once

#include "mirror/mirror.h"

/* Refused while a pin or a published wheel needs it. */
bool pw_remove(PwMirror *mirror, const char *index, const char *requirement, GError **error);
