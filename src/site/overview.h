/* What an index is for, as a visitor asks it: which projects to install, and on which machines. */
#pragma once

#include "model/status.h"
#include "model/summary.h"
#include "site/coverage.h"

typedef struct {
    PwEntry *entry;      /* a wheel of the project's newest release */
    const PwReason *pin; /* or NULL */
} PwHeadline;

typedef struct {
    const PwIndexStatus *status;
    GPtrArray *reasons; /* PwReason, from pw_needs_find() */
    PwTotals totals;
    /* PwHeadline: the own projects, else the pinned ones, else any. The first needs the most
     * others, and the rest are those that it does not bring and that install wherever it does. */
    GArray *headlines;
    bool needs_prereleases; /* to get those releases */
    /* Those that it has wheels for. NULL, like `coverage`, if the index has left the config. */
    PwTargets *targets;
    PwCoverage *coverage;
    PwTargetSet served; /* where the first headline installs */
} PwOverview;

PwOverview *pw_overview_new(const PwConfig *config, const PwIndexStatus *status);
void pw_overview_free(PwOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwOverview, pw_overview_free)
