/* Which releases of an index need which others. */
#pragma once

#include "model/config.h"
#include "model/index.h"
#include "model/pin.h"

typedef struct {
    /* A release is the first of its entries. Each is a key here, and leads to the PwIndex of those
     * that it needs: for each requirement and target, the newest release that fits. */
    GHashTable *needs;
    PwIndex *pinned; /* likewise, what the pins need */
} PwReleaseGraph;

/* An extra counts if a pin of `lists` (PwPinList), or a release, asks for it. */
PwReleaseGraph *pw_release_graph_new(const PwTargets *targets, const PwIndex *index,
                                     const GPtrArray *lists);
void pw_release_graph_free(PwReleaseGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwReleaseGraph, pw_release_graph_free)
