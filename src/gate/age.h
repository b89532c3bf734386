/* How long ago files came into an index, for `keep` and `max_age`. */
#pragma once

#include "gate/evidence.h"

/* Unix seconds. A file that the index has yet to publish arrives now. */
gint64 pw_age_arrival(const PwEvidence *evidence, PwEntry *entry);
/* Adds the problem `stale` if it is true of `index`. Time alone can make it so, and therefore
 * `status` asks this too. Of the evidence it takes only the configs, the time and the arrivals. */
void pw_age_report_stale(const PwEvidence *evidence, const PwIndex *index, PwProblems *problems);
