/* A requirement in force, with the chain that led to it. Reference-counted. */
#pragma once

#include "resolve/candidates.h"

typedef struct PwDependency PwDependency;
struct PwDependency {
    const PwRequirement *requirement;
    char *const *hashes;       /* from --hash, or NULL */
    const PwPin *pin;          /* the pin or the constraint at the top of the chain */
    const PwCandidate *parent; /* the release that has the requirement; NULL at the top */
    const char *extra;         /* the parent's extra that it comes under, or "" */
    PwDependency *via;         /* what asked for the parent, or for that extra */
    unsigned depth;            /* the length of the chain; pw_dependency_new() sets it */
    bool is_constraint;
    unsigned references;
};

/* Copies `fields` and refs their `via`. */
PwDependency *pw_dependency_new(const PwDependency *fields);
PwDependency *pw_dependency_for_pin(const PwPin *pin, bool is_constraint);
PwDependency *pw_dependency_ref(PwDependency *dependency);
void pw_dependency_unref(PwDependency *dependency);
/* An empty array that owns its dependencies. */
GPtrArray *pw_dependency_array_new(void);
/* Whether a pin or a constraint among them gives an exact version. */
bool pw_dependencies_pin_exactly(const GPtrArray *dependencies);

/* Words one step of a chain. The first one, a pin or a constraint, has no parent. */
typedef void PwStepWriter(GString *text, const PwDependency *dependency, void *data);
/* "pins.txt:4: torch", or "torch 2.9.0 needs nvidia-nccl-cu13==2.27.7" */
PwStepWriter pw_dependency_append_step;
/* The steps from the pin on, joined by arrows. The middle of a long chain is only counted. */
char *pw_dependency_describe_chain(const PwDependency *dependency, PwStepWriter *write, void *data);
/* Whether `next`, a dependency of the release that meets `asked`, counts under its extras. */
bool pw_dependency_follows_from(const PwDependency *next, const PwDependency *asked);
