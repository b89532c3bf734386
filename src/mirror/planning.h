/* Asks the resolver until it has all it wants, and until every planned file is in hand. */
#pragma once

#include "mirror/fetcher.h"
#include "resolve/plan.h"

typedef struct {
    PwResolveContext context;
    GPtrArray *lists; /* PwPinList */
    PwPlan *plan;
    PwIndex *old_yanks;
    GHashTable *vetted; /* filenames */
} PwPlanning;

/* Refs `lists`. The caller may adjust the context. `index` must outlive the planning. */
PwPlanning *pw_planning_new(const PwFetcher *fetcher, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists);
void pw_planning_free(PwPlanning *planning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlanning, pw_planning_free)

/* Gives each PwPlanning its plan. They share their batches. If the mirror is being written, the
 * plans' new files are staged as well, and a pin whose file could not be had has failed. */
bool pw_planning_run(PwFetcher *fetcher, const GPtrArray *plannings, GError **error);
bool pw_planning_run_one(PwFetcher *fetcher, PwPlanning *planning, GError **error);

/* Why the index cannot take a file that is new to it, or NULL. */
PwProblem *pw_planning_refusal(const PwMirror *mirror, const PwIndex *index, PwEntry *entry);
