/* The main job: from the pins to the published tree. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    const GPtrArray *indexes; /* PwIndexConfig */
    bool unhold;
} PwSyncRequest;

bool pw_sync(PwMirror *mirror, const PwSyncRequest *request, GError **error);
