/* What an installer takes from an index for a list of pins. */
#pragma once

#include "model/config.h"
#include "model/index.h"
#include "model/pin.h"

typedef struct {
    PwEntry *entry;    /* the index's own */
    unsigned named;    /* the position of the pinned member that brings it; perhaps its own */
    const char *place; /* that pin's FILE:LINE; NULL if it is in no file */
} PwSetMember;

typedef struct {
    GArray *members; /* PwSetMember, the pinned ones first */
    PwTargetSet targets;
} PwInstallSet;

/* PwInstallSet for each of `lists` (PwPinList) and each group of alike targets. A list whose pins
 * do not go together has several, and a pin that the index cannot meet is in none. Of a release's
 * wheels it takes the best for a machine with `glibc`, or with the newest if that is NULL. */
GPtrArray *pw_install_sets_find(const PwIndexConfig *config, const PwIndex *index,
                                const GPtrArray *lists, const char *glibc);
