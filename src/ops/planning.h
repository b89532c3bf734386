/* Asks the resolver until it has all it wants, and until every planned file is in hand. */
#pragma once

#include "ops/supply.h"
#include "resolve/plan.h"

typedef struct {
    PwScope scope;
    GPtrArray *lists; /* PwPinList */
    PwPlan *plan;
    PwIndex *old_yanks;
    GHashTable *vetted; /* PwFile */
} PwPlanning;

/* Refs `lists`. The caller may adjust the scope. `index` must outlive the planning. */
PwPlanning *pw_planning_new(const PwSupply *supply, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists);
void pw_planning_free(PwPlanning *planning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlanning, pw_planning_free)

/* Gives each PwPlanning its plan. They share their batches. If the mirror is being written, the
 * plans' new files are staged as well, and a pin whose file could not be had has failed. */
bool pw_planning_run(PwSupply *supply, const GPtrArray *plannings, GError **error);
bool pw_planning_run_one(PwSupply *supply, PwPlanning *planning, GError **error);

/* Why the index cannot take a file that is new to it, or NULL. */
char *pw_planning_refusal(const PwMirror *mirror, const PwIndex *index, const PwFile *file);
