/* What the searches found for each pin, before it is turned into a plan. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

typedef struct {
    const PwSolution *solution;
    const PwDependency
        *root; /* the pin's own, or that of another wheel of a release that it needs */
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
    GArray *failures;    /* PwPinFailure */
} PwPinResult;

typedef struct {
    const PwPinList *list;
    GArray *pins;     /* PwPinResult */
    GArray *failures; /* PwPinFailure: why its pins do not install together */
    GPtrArray *solutions;
    GPtrArray *file_pins; /* PwPin of our own making, which solutions refer to */
    GHashTable *constraints;
    GHashTable *left_out; /* PwFile that would not install, though their release does */
} PwListResult;

PwListResult *pw_list_result_new(const PwPinList *list);
void pw_list_result_free(PwListResult *result);
/* Solves the list for the evaluator's target, and records it for all the targets that are alike. */
void pw_list_solve(PwListResult *result, PwChooser *chooser);
/* Equal explanations are merged. */
void pw_pin_failures_add(GArray *failures, PwExplanation explanation, bool is_fault,
                         PwTargetSet targets);
