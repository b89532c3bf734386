/* What is worse in a trial of moved pins than with the pins as they are. */
#pragma once

#include "mirror/move_trial.h"

typedef struct {
    PwObstacle obstacle;
    char *why;
    char *key;             /* is the same for one objection in any trial */
    PwMoveArray *suspects; /* never none */
    bool is_fault;         /* an upstream failed, so nothing is known of the release */
} PwObjection;

void pw_objection_free(PwObjection *objection);
PW_DEFINE_ARRAY(PwObjections, pw_objections, PwObjection, pw_objection_free)

/* What is true of one index before any move. */
typedef struct PwBaseline PwBaseline;

PwBaseline *pw_baseline_new(const PwMovedIndex *index);
void pw_baseline_free(PwBaseline *baseline);

/* For a planned trial of PW_TRY_CHOSEN. */
PwObjections *pw_objections_find(PwBaseline *baseline, const PwTrial *trial);
/* Whether the problem says that an upstream did not give what was asked of it. */
bool pw_objections_is_fault(const PwProblem *problem);
