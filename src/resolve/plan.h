/* From pin lists to the files that an index needs for them, on every target. */
#pragma once

#include "model/status.h"
#include "resolve/scope.h"

typedef struct {
    const PwPin *pin;
    PwTargetSet wanted;  /* those that its marker, or its one file's tags, admit */
    PwTargetSet lacking; /* those of them that cannot have it */
    bool failed;         /* then none of its files are in the plan */
    char *setback;       /* in one line, why a target cannot have it; or NULL */
    PwFile *newest;      /* a file of the newest release that it got, or NULL */
} PwOutcome;

typedef struct {
    PwIndex *files;   /* published ones are the index's own objects, the others upstream's */
    GArray *outcomes; /* PwOutcome, one for each pin, in their order */
    GPtrArray *problems, *renames, *reasons;
} PwPlan;

/* `lists` are PwPinList. NULL while the scope's catalogue has wants. */
PwPlan *pw_plan_make(const PwScope *scope, const GPtrArray *lists);
void pw_plan_free(PwPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlan, pw_plan_free)
