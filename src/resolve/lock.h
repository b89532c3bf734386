/* The releases of an index that install together: for each target, one version of each project. */
#pragma once

#include "resolve/plan.h"

typedef struct {
    PwEntry *entry; /* of the release; the index's own */
    PwTargetSet targets;
} PwLocked;

/* PwLocked, by project. Takes as many projects as can go together, the pinned ones first and at
 * the versions of `pinned`. One that conflicts with them is left out, with a warning. */
GArray *pw_lock_index(const PwIndexConfig *config, const PwIndex *index, const PwPlan *pinned,
                      PwProblems *problems);
/* Likewise for what one list installs. Of several versions of a project, it takes the first. */
GArray *pw_lock_list(const PwIndexConfig *config, const PwIndex *index, const PwPinList *list,
                     PwProblems *problems);
