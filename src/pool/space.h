/* A budget of free disk space, for the staging area and for the pool if that is elsewhere. */
#pragma once

#include "model/config.h"

typedef struct {
    const PwConfig *config;
    gint64 in_state, in_root;
} PwSpace;

/* `staged` bytes already wait to move to the root. */
PwSpace pw_space_measure(const PwConfig *config, gint64 staged);
/* Books room for a file of `size` bytes, of which `present` are staged already. */
bool pw_space_take(PwSpace *space, gint64 size, gint64 present, GError **error);
/* The most that a file of unknown size may take. */
gint64 pw_space_limit(const PwSpace *space);
