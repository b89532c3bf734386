/* Why a search cannot go on from where it is, and which of its decisions are to blame. */
#pragma once

#include "resolve/dependency.h"

/* Starts as zeros, which is no dead end. A decision's level counts from 1; the pins have 0. */
typedef struct {
    GHashTable *levels;      /* the decisions that had a part in it */
    GPtrArray *dependencies; /* PwDependency that could not be met, for the explanation; or NULL */
    bool is_unmirrorable;    /* the one dependency is of a kind that is never mirrored */
    bool is_firm;            /* no release at all meets the dependencies, so it explains well */
} PwDeadEnd;

void pw_dead_end_clear(PwDeadEnd *dead_end);
void pw_dead_end_blame(PwDeadEnd *dead_end, unsigned level);
/* Blames the decisions because of which the dependency stands. */
void pw_dead_end_blame_dependency(PwDeadEnd *dead_end, const PwDependency *dependency);
void pw_dead_end_keep_dependencies(PwDeadEnd *dead_end, void *const *dependencies, unsigned count,
                                   bool is_firm);
/* The decision to go back to. */
unsigned pw_dead_end_latest_level(const PwDeadEnd *dead_end);
/* Moves `dead_end` into the `failures` of the decision at `own_level`. */
void pw_dead_end_absorb(PwDeadEnd *failures, PwDeadEnd *dead_end, unsigned own_level);
