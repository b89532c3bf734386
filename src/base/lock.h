/* The writers' lock. The kernel holds it, so it dies with its process. */
#pragma once

#include "base/events.h"
#include "base/fs.h"

/* Closing the descriptor releases the lock. -1 with PW_ERROR_LOCKED if another run still has it
 * after `seconds`. */
PwFd pw_lock_take(const char *path, unsigned seconds, const PwEvents *events, GError **error);
/* Only looks, so it never turns a writer away. */
bool pw_lock_is_held(const char *path);
