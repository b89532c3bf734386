/* What an index's pins get from the index as it is, with no upstream. */
#pragma once

#include "resolve/plan.h"

/* `lists` are PwPinList. Where they leave a choice, it is made as in `reasons` (PwReason), which
 * are the last sync's. */
PwPlan *pw_pinned_plan(const PwIndexConfig *config, const PwIndex *index, const GPtrArray *lists,
                       const GPtrArray *reasons);
/* The same, with more files and reasons: a pin that the index cannot meet, as after an edit that
 * is not synced yet, still protects the release that it would most likely get. So does each pin of
 * the last sync, while a list cannot be read. */
PwPlan *pw_pinned_protected(const PwIndexConfig *config, const PwIndex *index,
                            const GPtrArray *lists, const GPtrArray *reasons);
