/* Does the I/O that the gate may not. */
#pragma once

#include "gate/evidence.h"
#include "gate/proposal.h"
#include "mirror/mirror.h"

/* The index's pins and history. `lists` are its PwPinList, or NULL to have them read. */
PwEvidence *pw_gather_evidence(PwMirror *mirror, const PwIndexRecord *record, GPtrArray *lists);
/* Adds the entries that the block list has taken out of the index `source`. */
void pw_gather_once_blocked(PwMirror *mirror, const char *source, PwEvidence *evidence);
/* Looks into those entries of `offered` that `current` lacks. With `must_be_stored`, they are
 * looked for in the pool. */
void pw_gather_for_new_files(PwMirror *mirror, const PwIndex *current, const PwIndex *offered,
                             bool must_be_stored, PwEvidence *evidence);
/* Has the wheels read that the proposal brings, and the published ones that never were. */
void pw_gather_facts(PwMirror *mirror, const PwProposal *proposal, PwEvidence *evidence);
/* Brings `stale` up to date among the index's open problems, since time alone changes it. */
void pw_gather_staleness(PwMirror *mirror, const PwIndex *index, PwProblems *open);
