/* The one path by which an index changes: the gate, the pool, one transaction, then the pages. */
#pragma once

#include "gate/gate.h"
#include "mirror/mirror.h"

typedef struct {
    PwIndexRecord *record;
    PwProposal *proposal; /* the operation fills it */
    PwEvidence *evidence; /* NULL for PW_PROPOSAL_RECORD */
    PwIndex *before;      /* NULL until it is committed */
    bool retires;
} PwCommit;

/* The mirror owns the commit. There is one for each index, until it is committed. `lists` are the
 * index's PwPinList if a sync has read them, else NULL. */
PwCommit *pw_commit_propose(PwMirror *mirror, PwIndexRecord *record, PwProposalKind kind,
                            GPtrArray *lists);
void pw_commit_free(PwCommit *commit);
/* Fails, as a problem of the index, if something that is not ours is where its page would go. */
bool pw_commit_has_place(PwMirror *mirror, const PwIndexRecord *record);

/* Has the gate judge the proposal as it is now, for an operation that acts on the answer. */
void pw_commit_judge(PwMirror *mirror, PwCommit *commit);
/* Judges each open proposal that is not judged yet, reports their problems, and commits those that
 * are not refused. A dry run does so in memory alone. */
bool pw_commit_all(PwMirror *mirror, GError **error);
/* Likewise, but an error in one index leaves every index as it is. */
bool pw_commit_all_or_nothing(PwMirror *mirror, GError **error);
/* Brings the pages of every index in line with the database. */
bool pw_commit_render(PwMirror *mirror, bool only_if_behind, GError **error);
