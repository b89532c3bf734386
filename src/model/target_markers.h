/* Where a marker may hold, for what is decided ahead of any search. A NULL `extras` lets every test
 * of an extra or a group pass. */
#pragma once

#include "model/target.h"

/* How far past an index's newest Python a project's open-ended requires-python is followed. */
#define PW_LATER_PYTHONS 5

/* The targets on which it holds under some patch release. */
PwTargetSet pw_targets_where(const PwTargets *targets, const PwMarker *marker,
                             const char *const *extras);

/* The minor versions of Python 3 that a universal lock of the index spans. */
typedef struct {
    unsigned first, last;
} PwMinors;

PwMinors pw_targets_minors(const PwTargets *targets);
/* The first of those, from `start` on, at which it may hold on some platform; else 0. A NULL marker
 * always holds. */
unsigned pw_targets_first_minor(const PwTargets *targets, const PwMarker *marker,
                                const char *const *extras, unsigned start);

/* A marker for the platforms of the targets, from their oldest Python to their newest. */
char *pw_targets_environments(const PwTargets *targets);
