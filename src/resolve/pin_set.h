/* Solves pins that are to install together, on one target, for every installer and machine. One
 * solution is not always enough: uv refuses some that pip takes, and which wheel of a release is
 * installed, and so what it needs, depends on the machine. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

/* What the searches for one list share. The containers are the caller's, who keeps them. */
typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    const PwPin *toolkit; /* counts where a set has no pin of cuda-toolkit */
    GPtrArray *solutions; /* gets every PwSolution */
    GPtrArray *file_pins; /* gets the PwPin that are made here, which solutions refer to */
    GHashTable *left_out; /* gets each PwFile that would not install, though its release does */
} PwPinSetSolver;

/* The first pin of cuda-toolkit among `pins`. */
const PwPin *pw_pin_set_toolkit(const GPtrArray *pins, const PwPin *otherwise);
/* pip's solution for `pins` (PwPin), or else uv's, or else pip's failure. */
const PwSolution *pw_pin_set_solve(const PwPinSetSolver *solver, const GPtrArray *pins);

/* The solution for one wheel by itself, whose release `pin` led to. */
typedef struct {
    const PwSolution *solution;
    const PwPin *pin;
} PwSiblingSolution;

typedef struct {
    GPtrArray *solutions;       /* PwSolution for the pins */
    GArray *siblings;           /* PwSiblingSolution, for wheels that none of those follows */
    bool fails_for_some;        /* some installer or machine has no solution */
    const PwSolution *conflict; /* if pip on the newest machine is one of those, its failure */
} PwVariants;

void pw_variants_clear(PwVariants *variants);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwVariants, pw_variants_clear)

/* `solution`, which solves `pins`, and the solutions that other installers need beside it. */
PwVariants pw_pin_set_variants(const PwPinSetSolver *solver, const GPtrArray *pins,
                               const PwSolution *solution);
/* Whether another wheel of the release needs other things than the one that was followed. */
bool pw_pick_has_unlike_wheels(const PwPick *pick);

/* These two spare a long list a search that could not succeed. */

/* Whether two of the pins give different exact versions of one project. */
bool pw_pin_set_has_two_versions(const GPtrArray *pins);
/* Whether every pin waits for the catalogue, which then has their wants. */
bool pw_pin_set_only_waits(const PwPinSetSolver *solver, const GPtrArray *pins);
