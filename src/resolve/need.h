/* A requirement in force, with the chain that led to it. Reference-counted. */
#pragma once

#include "resolve/shelf.h"

typedef struct PwNeed PwNeed;
struct PwNeed {
    const PwRequirement *requirement;
    char *const *hashes;       /* from --hash, or NULL */
    const PwPin *pin;          /* the pin or the constraint at the top of the chain */
    const PwCandidate *parent; /* the release that has the requirement; NULL at the top */
    const char *extra;         /* the parent's extra that it comes under, or "" */
    PwNeed *via;               /* what asked for the parent, or for that extra */
    unsigned level;            /* the solver's decision that chose the parent; 0 at the top */
    bool is_constraint;
    unsigned references;
};

/* Copies `fields` and refs their `via`. */
PwNeed *pw_need_new(const PwNeed *fields);
PwNeed *pw_need_for_pin(const PwPin *pin, bool is_constraint);
PwNeed *pw_need_ref(PwNeed *need);
void pw_need_unref(PwNeed *need);
/* An empty array that owns its needs. */
GPtrArray *pw_need_array_new(void);

/* "pins.txt:4: torch → torch 2.9.0 needs nvidia-nccl-cu13==2.27.7" */
char *pw_need_describe_chain(const PwNeed *need);
