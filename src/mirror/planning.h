/* Asks the resolver until it has all it wants, and until every planned file is in hand. */
#pragma once

#include "mirror/commit.h"
#include "mirror/fetcher.h"

typedef struct {
    PwResolveContext context;
    GPtrArray *lists; /* PwPinList */
    PwCommit *commit; /* that the plan is for, or NULL if it is only looked at */
    bool
        is_repair; /* nobody asked for its pins, so it is no problem if upstream cannot meet them */
    PwPlan *plan;
} PwPlanning;

/* Refs `lists`. The caller may adjust the context. `index` must outlive the planning. */
PwPlanning *pw_planning_new(const PwFetcher *fetcher, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists);
/* For the index of a commit. The gate sees each plan before anything is downloaded for it. */
PwPlanning *pw_planning_for_commit(const PwFetcher *fetcher, PwCommit *commit, const PwIndex *index,
                                   GPtrArray *lists);
void pw_planning_free(PwPlanning *planning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlanning, pw_planning_free)

/* Gives each PwPlanning its plan. They share their batches. If the mirror is being written, the
 * plans' new files are staged as well, and a pin whose file could not be had has failed. */
bool pw_planning_run(PwFetcher *fetcher, const GPtrArray *plannings, GError **error);
bool pw_planning_run_one(PwFetcher *fetcher, PwPlanning *planning, GError **error);
