/* Looks upstream for releases that are newer than those in use, as `bump` does. */
#pragma once

#include "mirror/moves.h"
#include "resolve/outdated.h"

typedef struct {
    PwFetcher *fetcher;
    PwMoves *moves;     /* has the pins that the updates point to */
    PwUpdates *updates; /* of the indexes that were asked for, and of their siblings */
    GPtrArray *drift;   /* see pw_outdated_drift() */
} PwOutdated;

void pw_outdated_clear(PwOutdated *outdated);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwOutdated, pw_outdated_clear)

/* `indexes` are PwIndexConfig. */
bool pw_outdated(PwMirror *mirror, const GPtrArray *indexes, PwOutdated *outdated, GError **error);
