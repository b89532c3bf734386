/* Where a search stands: the file chosen for each project, the dependencies that are in force
 * because of that, and the project whose turn is next. */
#pragma once

#include "resolve/facts.h"
#include "resolve/ranking.h"

/* Projects are decided in this order, and within each kind in the order in which they came. */
typedef enum {
    PW_TURN_EARLY, /* its versions keep failing */
    PW_TURN_EXACT, /* it leaves no choice, and narrows the others' */
    PW_TURN_OPEN,
    PW_TURN_LATE, /* it is to give way to others */
    PW_TURN_LAST, /* it has no candidate, unless a dependency that is still to come admits one */
} PwTurn;

typedef struct {
    PwProjectVariable *project;
    GPtrArray *dependencies; /* PwDependency on it: constraints, then the others as they came */
    GPtrArray *facts;        /* the PwFact of each */
    PwDependency *first;     /* the first that is no constraint */
    unsigned first_position, exact_count;

    unsigned level;      /* of the decision about it, from 1; 0 while there is none */
    PwCandidate *chosen; /* NULL if its candidates are not known yet */
    GPtrArray *release;  /* PwCandidate: the files of its release that the target can use */
    GPtrArray *extras;   /* those whose requirements are in force, "" among them */
    PwRanked ranked;     /* as they were when its last value was tried */

    unsigned last_tried; /* a value, or PW_ABSENT */
    unsigned failures;   /* how many of the values that were tried have been ruled out */
    bool is_early, is_last;
    unsigned late_since; /* 0 unless it is late */
    GSequenceIter *waiting;
} PwSlot;

typedef struct {
    PwFacts *facts;
    GPtrArray *slots;
    GPtrArray *dependencies;     /* PwDependency in force, in the order in which they came */
    GPtrArray *dependency_slots; /* the PwSlot of each */
    unsigned followed;           /* those before this one have had their extras followed */
    GPtrArray *extended;         /* PwSlot, once for each extra that it gained */
    GArray *decisions;
    GSequence *waiting; /* PwSlot that are needed and undecided */
    unsigned late_count;
} PwTrail;

void pw_trail_init(PwTrail *trail, PwFacts *facts);
void pw_trail_clear(PwTrail *trail);

PwSlot *pw_trail_slot(PwTrail *trail, PwProjectVariable *project);
void pw_trail_add_pin(PwTrail *trail, PwDependency *root);
/* The PwFact that would come into force with `candidate`, whose files are `release`. */
GPtrArray *pw_trail_facts_of(PwTrail *trail, PwSlot *slot, const PwCandidate *candidate,
                             const GPtrArray *release);
/* Records a decision. `candidate` and `release` may be NULL. */
void pw_trail_decide(PwTrail *trail, PwSlot *slot, PwCandidate *candidate, GPtrArray *release);
/* Follows the extras that new dependencies ask of decided projects. False if there were none. */
bool pw_trail_follow(PwTrail *trail);
/* Keeps the first `level` decisions. */
void pw_trail_undo(PwTrail *trail, unsigned level);

/* The project of the decision at `level`. */
PwSlot *pw_trail_decided_at(const PwTrail *trail, unsigned level);
/* The project to decide next, or NULL if all are decided. */
PwSlot *pw_trail_next(const PwTrail *trail);
/* Gives the project an early, a late or the last turn. */
void pw_trail_move(PwTrail *trail, PwSlot *slot, PwTurn turn);
