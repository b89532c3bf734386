/* What the searches found for each pin, before it is turned into a plan. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

typedef struct {
    const PwSolution *solution;
    const PwNeed *root;
} PwTake;

typedef struct {
    PwExplanation explanation;
    bool is_fault; /* an error, even if other targets can have the pin */
    PwTargetSet targets;
} PwSetback;

typedef struct {
    const PwPin *pin;
    PwTargetSet wanted;
    PwTargetSet met;     /* under some patch release of the Python */
    PwTargetSet lacking; /* under its latest */
    GArray *takes;       /* PwTake */
    GArray *setbacks;    /* PwSetback */
} PwPinDraft;

typedef struct {
    const PwPinList *list;
    GArray *pins;     /* PwPinDraft */
    GArray *setbacks; /* PwSetback: why its pins do not install together */
    GPtrArray *solutions;
    GPtrArray *file_pins; /* PwPin of our own making, which solutions refer to */
    GHashTable *constraints;
    GHashTable *left_out; /* PwFile that would not install, though their release does */
} PwListDraft;

PwListDraft *pw_draft_new(const PwPinList *list);
void pw_draft_free(PwListDraft *draft);
/* Solves the list for the lens's target, and records it for all the targets that are alike. */
void pw_draft_solve(PwListDraft *draft, PwChooser *chooser);
/* Equal explanations are merged. */
void pw_setbacks_add(GArray *setbacks, PwExplanation explanation, bool is_fault,
                     PwTargetSet targets);
