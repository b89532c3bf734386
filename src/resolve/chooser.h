/* Which candidates can meet the needs on one project, and in what order to try them. */
#pragma once

#include "resolve/lens.h"
#include "resolve/need.h"

typedef struct {
    PwShelf *shelf;
    PwLens *lens;
    GHashTable *pins_by_family; /* see pw_chooser_family(); to a GPtrArray of PwPin */
    GHashTable *hashed_pins;    /* project to a GPtrArray of its PwPin that have --hash */
    const PwPin *index_toolkit; /* the index's first pin of cuda-toolkit, or NULL */
    /* These two are set for each search. */
    const PwPin *toolkit;
    bool prereleases;
} PwChooser;

/* `guides` (PwPinList) are the pins whose versions dependencies should take. */
PwChooser *pw_chooser_new(const PwScope *scope, const GPtrArray *guides);
void pw_chooser_free(PwChooser *chooser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwChooser, pw_chooser_free)

/* The one name that all names of a project share in this index. */
char *pw_chooser_family(const PwChooser *chooser, const char *project);
/* The name that a project may have been renamed to, or NULL. */
char *pw_chooser_other_name(const PwChooser *chooser, const char *project);

/* Why a file is no candidate, in the order of the checks. */
typedef enum {
    PW_BAR_VERSION,
    PW_BAR_SDIST,
    PW_BAR_TAGS,
    PW_BAR_PYTHON,
    PW_BAR_BLOCKED,
    PW_BAR_UNREADABLE,
    PW_BAR_HASH,
    PW_BAR_YANKED,
    PW_BAR_NONE,
} PwBar;

typedef struct {
    GPtrArray *candidates; /* PwCandidate, best first, with the files of a release together */
    /* The file that came furthest among those that were ruled out, and what stopped it. */
    PwBar bar;
    const PwCandidate *barred;
    const char *detail; /* the Requires-Python, or the place in the block list */
} PwChoices;

void pw_choices_clear(PwChoices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwChoices, pw_choices_clear)

/* `needs` (PwNeed) all name one project. `choices` is filled whatever the result. */
PwReadiness pw_chooser_choose(PwChooser *chooser, const GPtrArray *needs, PwChoices *choices);
