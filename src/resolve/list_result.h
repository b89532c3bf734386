/* What the searches found for each pin, before it is turned into a plan. */
#pragma once

#include "resolve/solution.h"

typedef struct {
    const PwSolution *solution;
    const PwDependency *root;
} PwPinSolution;

typedef struct {
    PwExplanation explanation;
    bool is_fault; /* an error, even if other targets can have the pin */
    PwTargetSet targets;
} PwPinFailure;

typedef struct {
    const PwPin *pin;
    PwTargetSet wanted;
    PwTargetSet met;     /* under some patch release of the Python */
    PwTargetSet lacking; /* under its latest */
    GArray *solutions;   /* PwPinSolution */
    GPtrArray *siblings; /* PwSolution for other wheels of the releases that it needs; or NULL */
    GArray *failures;    /* PwPinFailure */
} PwPinResult;

/* Why some pins do not install together. */
typedef struct {
    PwPinFailure failure;
    GHashTable *pins; /* the set of PwPin that have a part in it */
} PwConflict;

typedef struct {
    const PwPinList *list;
    GArray *pins;      /* PwPinResult */
    GArray *conflicts; /* PwConflict */
    GPtrArray *solutions;
    GPtrArray *file_pins; /* PwPin of our own making, which solutions refer to */
    GHashTable *constraints;
    GHashTable *left_out; /* PwFile that would not install, though their release does */
} PwListResult;

PwListResult *pw_list_result_new(const PwPinList *list);
void pw_list_result_free(PwListResult *result);
/* Equal explanations are merged. */
void pw_pin_failures_add(GArray *failures, PwExplanation explanation, bool is_fault,
                         PwTargetSet targets);
/* The conflict that the failed `solution` tells of, now on `targets` too. Valid until the next. */
PwConflict *pw_list_result_conflict(PwListResult *result, const PwSolution *solution,
                                    PwTargetSet targets);
/* Adds the pins that have a part in the failed `solution`. */
void pw_conflict_blame(PwConflict *conflict, const PwSolution *solution);
