/* Which candidates can meet the dependencies on one project, and in what order to try them. */
#pragma once

#include "resolve/dependency.h"
#include "resolve/target_eval.h"

typedef struct {
    PwCandidates *known;
    PwTargetEval *eval;
    GHashTable *pins_by_family; /* see pw_chooser_family(); to a GPtrArray of PwPin */
    GHashTable *hashed_pins;    /* project to a GPtrArray of its PwPin that have --hash */
    const PwPin *index_toolkit; /* the index's first pin of cuda-toolkit, or NULL */
    /* These two are set for each search. */
    const PwPin *toolkit;
    bool prereleases;
    bool takes_any_file; /* even one that the target cannot use, to tell what is passed over */
    bool shuns_young;    /* a dependency takes nothing that is within the cooldown */
} PwChooser;

/* `guiding_pins` (PwPinList) are the pins whose versions dependencies should take. */
PwChooser *pw_chooser_new(const PwResolveContext *context, const GPtrArray *guiding_pins);
void pw_chooser_free(PwChooser *chooser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwChooser, pw_chooser_free)

/* The one name that all names of a project share in this index. */
char *pw_chooser_family(const PwChooser *chooser, const char *project);
/* The name that a project may have been renamed to, or NULL. */
char *pw_chooser_other_name(const PwChooser *chooser, const char *project);

/* Whether it is a pin of an `own` project, which means that project's newest wheel. */
bool pw_chooser_is_own_pin(const PwChooser *chooser, const PwDependency *dependency);

/* Why a file is no candidate, in the order of the checks. */
typedef enum {
    PW_REJECTED_VERSION,
    PW_REJECTED_SDIST,
    PW_REJECTED_TAGS,
    PW_REJECTED_PYTHON,
    PW_REJECTED_BLOCKED,
    PW_REJECTED_UNREADABLE,
    PW_REJECTED_HASH,
    PW_REJECTED_YANKED,
    PW_NOT_REJECTED,
} PwRejection;

typedef struct {
    GPtrArray *candidates; /* PwCandidate, best first, with the files of a release together */
    /* The file that came furthest among those that were ruled out, and what stopped it. */
    PwRejection rejection;
    const PwCandidate *rejected;
    const char *detail; /* the Requires-Python, the place in the block list, or the id of a flaw */
} PwChoices;

void pw_choices_clear(PwChoices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwChoices, pw_choices_clear)

/* `dependencies` (PwDependency) all name one project. `choices` is filled whatever the result. */
PwReadiness pw_chooser_choose(PwChooser *chooser, const GPtrArray *dependencies,
                              PwChoices *choices);
/* Prepares the files of the best release, if there is one. */
PwReadiness pw_chooser_prepare_best(PwChooser *chooser, const PwChoices *choices);
/* A PwDependency for each of the project's constraints that applies to the target. `constraints`
 * maps a project to a GPtrArray of PwPin. */
GPtrArray *pw_chooser_constraints(PwChooser *chooser, GHashTable *constraints, const char *project);
