/* Checks the pool, the pages and the database against each other, and repairs them if asked to. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    unsigned files;
    gint64 bytes;
    unsigned faults, repaired;
} PwVerified;

bool pw_verify(PwMirror *mirror, PwVerified *verified, GError **error);
