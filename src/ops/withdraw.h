/* The commands that take releases, or a whole index, out of use. */
#pragma once

#include "mirror/mirror.h"

/* Refused while a pin or a published wheel needs it. */
bool pw_remove(PwMirror *mirror, const char *index, const char *requirement, GError **error);
/* A NULL `reason` undoes a yank. */
bool pw_yank(PwMirror *mirror, const char *index, const char *requirement, const char *reason,
             GError **error);
/* Unpublishes an index that has left the config. Its history stays. */
bool pw_retire(PwMirror *mirror, const char *index, GError **error);
