/* Releases that are newer than those in use, and pins that have drifted apart. */
#pragma once

#include "resolve/newer.h"

typedef struct {
    const PwIndexConfig *config;
    const PwPin *pin;    /* NULL for a dependency */
    char *project;       /* the real name */
    char *current;       /* the newest version that the pin gets, or that is published */
    bool of_toolkit;     /* its version follows the CUDA's */
    PwNewerArray *newer; /* those that are updates for the index, newest first */
} PwUpdate;

void pw_update_free(PwUpdate *update);
PW_DEFINE_ARRAY(PwUpdates, pw_updates, PwUpdate, pw_update_free)

/* One for each pin of the plan that gets a release, then one for each dependency. NULL while the
 * catalogue has wants. */
PwUpdates *pw_outdated_find(const PwResolveContext *context, const PwPlan *plan);
/* Groups (GPtrArray) of `updates` in which sibling indexes pin different versions of one library,
 * and one of `asked` (PwIndexConfig) has a part. Siblings have the same parent, as nightly/cu128
 * and nightly/cu130 do. */
GPtrArray *pw_outdated_drift(const PwUpdates *updates, const GPtrArray *asked);
