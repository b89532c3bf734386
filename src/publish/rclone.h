/* Runs rclone, with an argv and never a shell. It cannot outlive us. */
#pragma once

#include "model/config.h"

typedef struct {
    const PwNetConfig *net;
    const char *to; /* its credentials are kept out of messages */
} PwRclone;

/* Returns rclone's output, with a NUL after it. `arguments` ends with NULL. With `paths`, the
 * command is about those files alone. A folder that does not exist is PW_ERROR_NOT_FOUND. */
GBytes *pw_rclone_run(const PwRclone *rclone, const char *const *arguments, const GPtrArray *paths,
                      GError **error);
