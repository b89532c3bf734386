/* Hides releases from installs that do not pin them exactly. */
#pragma once

#include "mirror/mirror.h"

/* A NULL `reason` undoes a yank. */
bool pw_yank(PwMirror *mirror, const char *index, const char *requirement, const char *reason,
             GError **error);
