/* The PubGrub algorithm, over variables whose values are numbers: unit propagation, and learning
 * from conflicts. The caller states facts as it finds them, and makes the decisions.
 *
 * A term says that a variable's value is in a set. An incompatibility is a list of terms that
 * cannot all hold. The level is the number of decisions in force. */
#pragma once

#include "resolve/value_set.h"

typedef struct PwPubGrub PwPubGrub;
typedef struct PwVariable PwVariable;

typedef struct {
    PwVariable *variable;
    PwValueSet *values;
} PwTerm;

typedef enum {
    PW_PUBGRUB_CONSISTENT,
    PW_PUBGRUB_UNSOLVABLE,
    PW_PUBGRUB_OUT_OF_STEPS,
} PwPubGrubState;

PwPubGrub *pw_pubgrub_new(void);
void pw_pubgrub_free(PwPubGrub *pubgrub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPubGrub, pw_pubgrub_free)

/* A variable that may have any value. It lasts as long as `pubgrub`. */
PwVariable *pw_pubgrub_add_variable(PwPubGrub *pubgrub);
/* Adds an incompatibility, and takes its sets. `fact` stands for it in the proof. */
void pw_pubgrub_forbid(PwPubGrub *pubgrub, const PwTerm *terms, unsigned count, void *fact);
/* Going back can undo a conclusion that still follows. This has it drawn again for a variable. */
void pw_pubgrub_revisit(PwPubGrub *pubgrub, PwVariable *variable);
/* Draws the conclusions from what is new. At a conflict it learns the cause, and undoes decisions.
 * It gives up once pw_pubgrub_steps() is past `most_steps`. */
PwPubGrubState pw_pubgrub_propagate(PwPubGrub *pubgrub, guint64 most_steps);
/* `value` must be allowed, and the state propagated. */
void pw_pubgrub_decide(PwPubGrub *pubgrub, PwVariable *variable, unsigned value);
/* Starts a level, for a decision that has to wait. */
void pw_pubgrub_decide_nothing(PwPubGrub *pubgrub);
/* Keeps the first `level` decisions. */
void pw_pubgrub_backtrack(PwPubGrub *pubgrub, unsigned level);

unsigned pw_pubgrub_level(const PwPubGrub *pubgrub);
/* The work so far: the decisions, and how many times a term was looked at. */
guint64 pw_pubgrub_steps(const PwPubGrub *pubgrub);
/* The values that the variable can still have. Valid until the next change. */
const PwValueSet *pw_pubgrub_allowed(const PwVariable *variable);
/* For a value that is not allowed, the level of the latest decision that had a part in that. */
unsigned pw_pubgrub_level_to_blame(const PwVariable *variable, unsigned value);
/* Once unsolvable: the facts that it follows from, in the order in which they were added. */
GPtrArray *pw_pubgrub_proof(PwPubGrub *pubgrub);
