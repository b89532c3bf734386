/* One consistent choice of releases for some pins on one target, or the reason that there is none.
 */
#pragma once

#include "resolve/dependency.h"

typedef struct {
    const PwCandidate *candidate; /* the file whose requirements were followed */
    GPtrArray *extras;            /* those that are asked of it */
    GPtrArray *release;      /* PwCandidate: every file of its release that the target can use */
    GPtrArray *dependencies; /* PwDependency that it has */
    bool any_version;        /* nothing that needs it gives a version */
    bool is_pinned_exactly;  /* by a pin or a constraint */
    bool stands_in;   /* it is a pre-release, taken because the final releases that match failed */
    const PwPin *pin; /* the first that led to it */
} PwPick;

typedef enum {
    PW_SOLVED,
    PW_UNSOLVED_PENDING,  /* the catalogue has wants */
    PW_UNSOLVED_CONFLICT, /* something is missing or in conflict */
    PW_UNSOLVED_FAULT,    /* a page or a file could not be had, or the search hit its limit */
} PwSolveStatus;

/* The texts last as long as the candidates, and equal ones are the same pointer. */
typedef struct {
    const char *headline;
    const char *details;  /* further lines, each after a newline */
    bool ends_in_targets; /* the headline reads on with the targets that it is about */
    PwProblemCode code;   /* of a fault */
    bool has_chain;       /* the details show how a pin leads there */
    bool is_about_python; /* Requires-Python is the cause */
    const char *subject;  /* the project on which the search failed, or NULL */
} PwExplanation;

typedef struct {
    PwSolveStatus status;
    PwExplanation explanation;
    GPtrArray *roots;          /* PwDependency, one for each pin, in their order */
    GHashTable *picks;         /* project to PwPick */
    GPtrArray *conflicting;    /* for PW_UNSOLVED_CONFLICT, the PwPin that have a part in it */
    const PwPin *toolkit;      /* the pin of cuda-toolkit that counted, or NULL */
    bool had_conditional_left; /* it gave up on a project that had, say, a pre-release left */
    guint64 steps;             /* the work that it took, on which tests put a bound */
} PwSolution;

PwSolution *pw_solution_new(void);
void pw_solution_free(PwSolution *solution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwSolution, pw_solution_free)
/* `release` (PwCandidate) has `candidate` and its siblings. */
PwPick *pw_solution_add_pick(PwSolution *solution, const PwCandidate *candidate,
                             const GPtrArray *release);
const PwPick *pw_solution_pick(const PwSolution *solution, const PwDependency *dependency);

/* `root` and the dependencies that follow from it, less those in `seen`, to which they are added.
 */
GPtrArray *pw_solution_reach(const PwSolution *solution, const PwDependency *root,
                             GHashTable *seen);
