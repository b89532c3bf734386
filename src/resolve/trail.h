/* The solver's state: the dependencies in force and the release chosen for each project, with undo.
 */
#pragma once

#include "resolve/chooser.h"

typedef struct {
    GPtrArray
        *dependencies; /* PwDependency on this project: constraints, then the others as they came */
    PwDependency *first; /* the first that is no constraint */
    unsigned level;      /* the decision about it, from 1; 0 while there is none */
    PwCandidate *chosen; /* NULL if it is undecided, or its candidates are not known yet */
    GPtrArray *extras;   /* those whose requirements are in force, "" among them */
    bool postponed;      /* to be decided after the projects that are not */
} PwSlot;

/* The turns in which projects are decided. */
typedef enum {
    PW_TURN_EXACT,
    PW_TURN_OPEN,
    PW_TURN_POSTPONED,
    PW_TURNS,
} PwTurn;

/* A point to go back to. */
typedef struct {
    unsigned dependencies, extras;
    unsigned cursors[PW_TURNS];
} PwMark;

typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    GHashTable *slots;       /* project to PwSlot */
    GPtrArray *dependencies; /* PwDependency, in the order that they came */
    GPtrArray *extended;     /* PwSlot, once for each extra that it gained */
    unsigned cursors[PW_TURNS];
} PwTrail;

void pw_trail_init(PwTrail *trail, PwChooser *chooser, GHashTable *constraints);
void pw_trail_clear(PwTrail *trail);

PwSlot *pw_trail_slot(PwTrail *trail, const PwDependency *dependency);
/* Takes `dependency`. */
void pw_trail_add(PwTrail *trail, PwDependency *dependency);
/* Adds what the slot's release requires for `via`, extras included. Returns a dependency that can
 * never be mirrored, such as a URL, or NULL. */
const PwDependency *pw_trail_expand(PwTrail *trail, PwSlot *slot, PwDependency *via);
/* The project to decide next, or NULL if all are decided. */
PwSlot *pw_trail_next(PwTrail *trail);

PwMark pw_trail_mark(const PwTrail *trail);
void pw_trail_undo(PwTrail *trail, const PwMark *mark);
