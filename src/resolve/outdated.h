/* Releases that are newer than the pinned ones, and pins that have drifted apart. */
#pragma once

#include "resolve/plan.h"

typedef struct {
    char *version;
    PwTargetSet lacking; /* of the pin's targets, those that it has no wheel for */
} PwNewer;

typedef struct {
    const PwIndexConfig *config;
    const PwPin *pin;
    char *project;   /* the real name */
    char *current;   /* the newest version that the pin gets */
    bool of_toolkit; /* its version follows the CUDA's */
    GArray *newer;   /* PwNewer within the index's CUDA, newest first */
} PwUpdate;

/* An empty array that owns its PwUpdate. */
GPtrArray *pw_updates_new(void);
/* Appends one for each pin of the plan that gets a release. False while the catalogue has wants. */
bool pw_outdated_find(const PwResolveContext *context, const GPtrArray *lists, const PwPlan *plan,
                      GPtrArray *updates);
/* Groups (GPtrArray) of `updates` in which sibling indexes pin different versions of one library.
 * Siblings have the same parent, as nightly/cu128 and nightly/cu130 do. */
GPtrArray *pw_outdated_drift(const GPtrArray *updates);
