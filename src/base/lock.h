/* The writers' lock. The kernel holds it, so it dies with its process. */
#pragma once

#include "base/fs.h"

/* Closing the descriptor releases the lock. -1 with PW_ERROR_LOCKED if another run has it. */
PwFd pw_lock_take(const char *path, GError **error);
/* Only looks, so it never turns a writer away. */
bool pw_lock_is_held(const char *path);
