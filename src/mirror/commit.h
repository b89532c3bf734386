/* The one path by which an index changes: into the pool, one transaction, then the pages. */
#pragma once

#include "mirror/mirror.h"
#include "resolve/plan.h"

typedef struct {
    PwIndexRecord *record;
    PwIndex *before;    /* NULL until it is committed */
    PwIndex *next;      /* starts as a copy of the index; the operation changes it */
    GPtrArray *renames; /* PwRename that were followed */
    GPtrArray *reasons; /* PwReason, to replace the stored ones; or NULL */
    GPtrArray *missed;  /* texts: the pins or wheels that failed */
    bool retires;
} PwCommit;

/* The mirror owns the proposal. There is one for each index, until it is committed. */
PwCommit *pw_commit_propose(PwMirror *mirror, PwIndexRecord *record);
void pw_commit_free(PwCommit *commit);
/* Adds a plan's files, renames, problems and failures. */
void pw_commit_take_plan(PwMirror *mirror, PwCommit *commit, const PwPlan *plan);
/* Commits every open proposal. A dry run does so in memory alone. */
bool pw_commit_all(PwMirror *mirror, GError **error);
/* Brings the pages of every index in line with the database. */
bool pw_commit_render(PwMirror *mirror, bool only_if_behind, GError **error);
