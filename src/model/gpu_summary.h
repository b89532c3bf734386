/* The GPUs and the driver of an index, for the support matrix. */
#pragma once

#include "model/facts.h"
#include "model/index.h"

/* As much of a wheel's facts as this takes. */
typedef struct {
    GArray *architectures;
    unsigned cuda;
} PwGpuFacts;

/* The newest release of a project that has GPU code, on one processor. */
typedef struct {
    const PwFilename *name; /* of one of its wheels */
    const char *machine;    /* "x86_64"; NULL if the index has only one */
    bool is_named;          /* pinned or added */
    GArray *architectures;
} PwGpuRelease;

typedef struct {
    GArray *releases;      /* PwGpuRelease: the pinned and added ones first, then by project */
    GArray *architectures; /* on which all the pinned and added ones run */
    const char *driver;    /* the lowest, or NULL */
} PwGpuSummary;

/* `facts` maps SHA-256 to PwGpuFacts, and `reasons` are PwReason. `cuda` is the index's major. */
PwGpuSummary *pw_gpu_summary_new(const PwIndex *index, GHashTable *facts, const GPtrArray *reasons,
                                 unsigned cuda);
void pw_gpu_summary_free(PwGpuSummary *summary);
