/* Publishes local wheels, after mirroring what they need. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    const PwIndexConfig *index;
    char **paths;
    bool allow_gaps; /* publish a wheel whose needs only some of its targets can have */
    bool strict;
} PwAddRequest;

bool pw_add(PwMirror *mirror, const PwAddRequest *request, GError **error);
