/* What holds for an index whichever command changes it. */
#pragma once

#include "mirror/commit.h"

/* Fails, as a problem of the index, if something that is not ours is where its page would go. */
bool pw_rules_have_place(PwMirror *mirror, const PwIndexRecord *record);
/* The index's own pins, resolved within `index` as the last sync resolved them. */
PwPlan *pw_rules_pinned(PwMirror *mirror, const PwIndex *index, const GPtrArray *lists);
/* Applies yanks and `keep` after files were brought in by hand, and warns if the index is frozen.
 * It is an error if `keep` drops one of `wanted` at once. */
void pw_rules_after_addition(PwMirror *mirror, PwCommit *commit, const PwEntryArray *wanted);
/* Takes out of the proposal those new files that it may not have, and those that need them.
 * Returns how many of the first kind gc has deleted. */
unsigned pw_rules_screen_returning(PwMirror *mirror, PwCommit *commit, PwSeverity when_blocked);
/* Likewise takes out those new files that the block list had already broken in `source`, and those
 * that would install nowhere. */
void pw_rules_leave_out_broken(PwMirror *mirror, PwCommit *commit, const char *source);
/* `index` with the files that the block list has ever taken out of the index `source`. */
PwIndex *pw_rules_without_block_list(PwMirror *mirror, const PwIndex *index, const char *source);
/* Reports each release of `after` that installs from `before` but no longer does, as
 * "RELEASE `consequence`: why". Returns their files. */
PwEntryArray *pw_rules_report_breakages(PwMirror *mirror, const PwIndex *before,
                                        const PwIndex *after, PwSeverity severity,
                                        const char *consequence);
