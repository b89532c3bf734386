/* What published files need of each other, judged from an index alone as an installer would. */
#pragma once

#include "resolve/plan.h"

/* The plan for `lists` (PwPinList) within `index`. `preferred` may be NULL. */
PwPlan *pw_closure_plan(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *index,
                        const GPtrArray *lists, const PwIndex *preferred);
/* The same for lists of one file each, but only to tell which of them lack a target. The pins that
 * are sure to install are changed to want none. */
PwPlan *pw_closure_trial(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *index,
                         const GPtrArray *lists);
/* A list for each of `entries` by itself. */
GPtrArray *pw_closure_lists_for(const PwEntryArray *entries);
/* The entries of `index` that need, at any depth, a project that one of `entries` belongs to. */
PwEntryArray *pw_closure_dependents(const PwIndex *index, const PwEntryArray *entries);

typedef struct {
    PwEntry *entry;
    char *why;
} PwBreakage;

/* A PwBreakage for each entry of `after` that installs on some target from `before`, but not from
 * `after`, which lacks some of the files. A yanked file still serves those who pin it, so to take
 * it away is a breakage too. */
GPtrArray *pw_closure_breakages(const PwIndexConfig *config, const PwIndex *before,
                                const PwIndex *after);
/* A PwBreakage for each of `entries` that installs from `index` on none of its targets, even with
 * the help of yanked files. */
GPtrArray *pw_closure_installing_nowhere(const PwIndexConfig *config, const PwIndex *index,
                                         const PwEntryArray *entries);
