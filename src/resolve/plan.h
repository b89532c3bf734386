/* From pin lists to the files that an index needs for them, on every target. */
#pragma once

#include "model/status.h"
#include "resolve/candidates.h"
#include "resolve/plan_graph.h"

typedef struct {
    const PwPin *pin;
    const PwPinList *list;
    PwTargetSet wanted;  /* those that its marker, or its one file's tags, admit */
    PwTargetSet lacking; /* those of them that cannot have it */
    bool failed;         /* then none of its files are in the plan */
    char *failure;       /* in one line, why a target cannot have it; or NULL */
    char *unmet;         /* the project of which that target finds no release; or NULL */
    PwEntry *newest;     /* a file of the newest release that it got, or NULL */
    GPtrArray *roots;    /* PwPlanNode: what it brings */
} PwOutcome;

typedef struct {
    PwIndex *files;     /* those that are published have the index's own entries */
    PwLinkArray *links; /* of the others, aliases aside */
    GArray *outcomes;   /* PwOutcome, one for each pin, in their order */
    PwProblems *problems;
    GPtrArray *renames, *reasons;
    GPtrArray *nodes; /* PwPlanNode */
    GPtrArray *lists; /* that it is for */
    PwFile
        *toolkit; /* upstream's for the index's CUDA, if a name among its files needs it; or NULL */
} PwPlan;

/* `lists` are PwPinList. NULL while the context's catalogue has wants. */
PwPlan *pw_plan_make(const PwResolveContext *context, const GPtrArray *lists);
/* The same, less what sdists need to build and what `universal` adds. */
PwPlan *pw_plan_solve(const PwResolveContext *context, const GPtrArray *lists);
void pw_plan_add_candidate(PwPlan *plan, const PwCandidate *candidate);
PwPlan *pw_plan_ref(PwPlan *plan);
void pw_plan_unref(PwPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlan, pw_plan_unref)

/* Brings its entries up to date with what downloading its links has shown. */
void pw_plan_refresh(PwPlan *plan);
/* Fails the pins that `error` blames, and those that bring a file which it blames and `published`
 * lacks. What only they need leaves the plan. False if no pin is failed anew. */
bool pw_plan_refuse(PwPlan *plan, const PwProblem *error, const PwIndex *published);
