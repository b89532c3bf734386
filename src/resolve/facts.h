/* What a search has found out about projects, and states to PubGrub as incompatibilities: pins,
 * constraints, the requirements of the files that it has tried, and values with no candidate. */
#pragma once

#include "resolve/domain.h"
#include "resolve/pubgrub.h"

/* A project as PubGrub sees it. */
typedef struct {
    PwDomain domain;
    PwDomain stated;      /* what `domain` was when the facts on it were stated */
    PwVariable *variable; /* which file is installed */
    GHashTable *extras;   /* name to a PwVariable that is 0 unless it is asked for; or NULL */
    GPtrArray *facts;     /* PwFact that require it */
    unsigned tried;       /* how many of its files have had their requirements stated */
    void *slot;           /* its PwSlot, or NULL */
} PwProjectVariable;

/* One requirement: of a pin, of a constraint, or of some files of one release. */
typedef struct {
    PwDependency *dependency; /* with the chain by which the search first came to it */
    PwProjectVariable *project;
    PwValueSet *values;              /* that meet it */
    PwProjectVariable *parent;       /* NULL for a pin or a constraint */
    const PwValueSet *parent_values; /* the files that have it */
    bool is_unmirrorable;            /* it has a URL, or a marker that cannot be evaluated */
    /* If set, the fact is rather that these PwDependency left no candidate among `values`. */
    GPtrArray *unmet;
    bool was_possible; /* they had candidates, but those were ruled out */
} PwFact;

typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    bool by_release; /* one file stands for its release, even if its siblings need other things */
    PwPubGrub *pubgrub;
    GHashTable *only;         /* project to the PwFile that a pin asks for */
    GHashTable *projects;     /* name to PwProjectVariable */
    GHashTable *requirements; /* PwCandidate to its facts */
    /* The projects with several files tried, and those files. */
    unsigned retried_projects, retried_files;
    GPtrArray *all; /* PwFact */
    bool follows_dependencies;
} PwFacts;

/* `constraints` maps a project to a GPtrArray of PwPin. */
void pw_facts_init(PwFacts *facts, PwChooser *chooser, const GPtrArray *pins,
                   GHashTable *constraints);
void pw_facts_clear(PwFacts *facts);

PwFact *pw_facts_of_pin(PwFacts *facts, PwDependency *root);
/* The PwFact of one extra of `candidate`, or of "" for the file itself; NULL may stand for none.
 * `release` (PwCandidate) has its siblings, and `via` is what asks for it. */
const GPtrArray *pw_facts_of_file(PwFacts *facts, PwProjectVariable *project,
                                  const PwCandidate *candidate, const GPtrArray *release,
                                  PwDependency *via, const char *extra);
/* States that `dependencies` leave no candidate among `values`. If `blamed` is given, then that
 * holds only while its parent is installed. */
void pw_facts_add_unmet(PwFacts *facts, PwProjectVariable *project, const PwValueSet *values,
                        const GPtrArray *dependencies, bool was_possible, const PwFact *blamed);
/* States the facts on a project again if its files have become known. False if not. */
bool pw_facts_refine(PwFacts *facts, PwProjectVariable *project);
/* The variable of one of the project's extras. */
PwVariable *pw_facts_extra(PwFacts *facts, PwProjectVariable *project, const char *extra);
