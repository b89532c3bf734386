#pragma once

#include "mirror/mirror.h"

typedef struct {
    char *requirement;    /* in its normal form */
    PwFileArray *deleted; /* from the pool, by this run */
    GPtrArray *paths;     /* below root: each file and page of which a cache may hold a copy */
} PwPurged;

void pw_purged_clear(PwPurged *purged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwPurged, pw_purged_clear)

/* Blocks the releases, takes them out of every index, and deletes their files. The destinations
 * follow when the run publishes. `reason` may be NULL. */
bool pw_purge(PwMirror *mirror, const char *requirement, const char *reason, PwPurged *purged,
              GError **error);
/* Lifts the block of a purge of that very requirement. */
bool pw_purge_undo(PwMirror *mirror, const char *requirement, const char *reason, PwPurged *purged,
                   GError **error);
