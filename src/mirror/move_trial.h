/* What a sync of one index would do if its pins were moved. Nothing is downloaded or written. */
#pragma once

#include "mirror/moves.h"

typedef enum {
    PW_TRY_RANGES, /* each pin may take any release that is still open to it */
    PW_TRY_CHOSEN,
} PwTrialKind;

typedef struct {
    const PwMoves *moves;
    const PwMovedIndex *index;
    PwPlanning *planning;
    GPtrArray *stand_ins;  /* the PwPin that take the place of the moved ones */
    GHashTable *originals; /* each of those to the pin that it stands for */
} PwTrial;

/* `lists` are the index's PwPinList, or parts of them. It is not planned yet. */
PwTrial *pw_trial_new(const PwMoves *moves, const PwMovedIndex *index, const GPtrArray *lists,
                      PwTrialKind kind);
void pw_trial_free(PwTrial *trial);
PW_DEFINE_ARRAY(PwTrials, pw_trials, PwTrial, pw_trial_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwTrial, pw_trial_free)

/* The pin of the index's own lists that one of the trial's stands for, or is. */
const PwPin *pw_trial_original(const PwTrial *trial, const PwPin *pin);
/* NULL for a pin that the trial has left as it is. */
PwMove *pw_trial_move(const PwTrial *trial, const PwPin *pin);
/* The moves whose pins the problem blames, or which bring a file that it blames. */
PwMoveArray *pw_trial_blamed_moves(const PwTrial *trial, const PwProblem *problem);

/* The problems that a sync with this plan would report. A denied one fails pins of the plan. */
PwProblems *pw_trial_judge(PwMirror *mirror, const PwPlanning *planning);

/* An array of PwPinList that borrow all but their arrays of pins from other lists. */
GPtrArray *pw_list_views_new(void);
/* Appends a view of `list` with the same pins and constraints, for the caller to change. */
PwPinList *pw_list_views_add(GPtrArray *views, const PwPinList *list);
