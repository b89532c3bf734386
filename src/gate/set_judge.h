/* Applies the rules about loading and GPUs to an index's install sets, for the gate and `check`. */
#pragma once

#include "gate/unloadable.h"
#include "resolve/install_sets.h"

typedef struct {
    const PwIndexConfig *config;
    const PwFactsSource *source;
    const GPtrArray *gpus;      /* PwGpu, or NULL */
    const char *driver, *glibc; /* or NULL */
    PwHostNeeds *needs;         /* to be filled, or NULL */
    /* Sees each set on each of its platforms; or NULL. */
    void (*visit)(const PwWheelSet *set, void *data);
    void *data;
} PwSetJudge;

/* Adds a problem for each fault of `sets` (PwInstallSet), once however many of them have it. */
void pw_sets_judge(const PwSetJudge *judge, const GPtrArray *sets, PwProblems *problems);

/* The wheels that have an install set of their own: those that were added, and those of a project
 * that neither `pinned_sets` have nor any wheel needs, as after a promotion. */
PwEntryArray *pw_sets_standalone_wheels(const PwIndex *index, const GPtrArray *pinned_sets);
