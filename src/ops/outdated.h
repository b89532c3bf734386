/* Looks upstream for releases that are newer than the pinned ones. */
#pragma once

#include "mirror/planning.h"
#include "resolve/outdated.h"

typedef struct {
    GPtrArray *plannings; /* PwPlanning, whose pins the updates point to */
    GPtrArray *updates;   /* PwUpdate */
    GPtrArray *drift;     /* see pw_outdated_drift() */
} PwOutdated;

void pw_outdated_clear(PwOutdated *outdated);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwOutdated, pw_outdated_clear)

/* `indexes` are PwIndexConfig. */
bool pw_outdated(PwMirror *mirror, const GPtrArray *indexes, PwOutdated *outdated, GError **error);
