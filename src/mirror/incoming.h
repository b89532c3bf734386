/* The first step of a sync: it adds the wheels that have been dropped in `incoming` folders. */
#pragma once

#include "mirror/commit.h"

typedef struct {
    const PwIndexConfig *config;
    const char *obstacle; /* "held" or "frozen" if sync leaves the index alone; else NULL */
} PwIncomingIndex;

/* Commits the wheels that are ready, for each PwIncomingIndex of `indexes` in one transaction, and
 * only then takes them from their folders. Each other wheel waits or is set aside, with a problem
 * that says why. The commits move from the mirror to `commits`, to make way for the sync's own. */
bool pw_incoming_take(PwMirror *mirror, const GArray *indexes, GPtrArray *commits, GError **error);
/* Gives those commits back, merged with the later ones, so that each index has one summary. */
void pw_incoming_merge_commits(PwMirror *mirror, GPtrArray *commits);
