/* The releases that are newer than a given one, and what speaks against each. It looks at pages
 * alone: whether a release installs with the rest of a list is found out later. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/plan.h"

typedef enum {
    PW_OBSTACLE_NONE,
    /* These four make a release no update for the index at all. */
    PW_OBSTACLE_PRERELEASE,
    PW_OBSTACLE_ACCELERATOR,
    PW_OBSTACLE_YANKED,
    PW_OBSTACLE_BLOCKED,

    PW_OBSTACLE_TARGETS,
    PW_OBSTACLE_VULNERABLE,
    PW_OBSTACLE_COOLDOWN,
    PW_OBSTACLE_BOUND,
    PW_OBSTACLE_CONFLICT,
    PW_OBSTACLE_PROBLEM,
    PW_OBSTACLE_FROZEN,
    PW_OBSTACLE_UNEDITABLE,
} PwObstacle;

/* "cooldown" */
const char *pw_obstacle_name(PwObstacle obstacle);

typedef struct {
    PwVersion *version;  /* of the build that the index would take */
    char *spelling;      /* as a pin gives it: with a label only if the present one has a label */
    PwTargetSet lacking; /* of the wanted targets, those that it has no wheel for */
    PwObstacle obstacle;
    char *why;         /* the obstacle in words, or NULL */
    GPtrArray *hashes; /* "sha256:HEX" of those of its files that could be taken and state one */
} PwNewer;

void pw_newer_free(PwNewer *newer);
PW_DEFINE_ARRAY(PwNewerArray, pw_newer_array, PwNewer, pw_newer_free)
/* Does nothing if it has an obstacle already. */
void pw_newer_rule_out(PwNewer *newer, PwObstacle obstacle, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool pw_newer_is_update(const PwNewer *newer);
/* The release of that version, whatever its label; or NULL. */
PwNewer *pw_newer_array_find(const PwNewerArray *releases, const PwVersion *version);
/* The exact `requirement` with this release in place of its own. */
PwRequirement *pw_newer_requirement(const PwNewer *newer, const PwRequirement *requirement);
/* A requirement on `project`, with the extras and marker of `exact`, that admits that one's version
 * and those of `releases` past the first `skipped` which have no obstacle. NULL if there is none.
 */
PwRequirement *pw_newer_array_range(const PwNewerArray *releases, unsigned skipped,
                                    const char *project, const PwRequirement *exact);

/* It borrows from the catalogue, so it must not outlive the next fetch. */
typedef struct {
    const PwResolveContext *context;
    PwResolveContext ageless; /* the same, but nothing is too young to say what a CUDA has */
    PwChooser *chooser;
    PwFile *toolkit;             /* the newest of the index's CUDA, or NULL */
    const char *toolkit_failure; /* why it could not be read, or NULL */
    PwProblemCode toolkit_failure_code;
} PwNewerFinder;

/* `lists` are the index's PwPinList. Whatever it answers is provisional if the catalogue has wants
 * afterwards. */
PwNewerFinder *pw_newer_finder_new(const PwResolveContext *context, const GPtrArray *lists);
void pw_newer_finder_free(PwNewerFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwNewerFinder, pw_newer_finder_free)

typedef struct {
    const char *project;      /* its real name */
    const PwVersion *current; /* the build in use, or else the version that is asked for */
    bool spells_label;        /* the pin names the label of `current` */
    bool is_bounded;          /* the user has said how far it may go */
    PwTargetSet wanted;
    PwTargetSet covered; /* those of them that can have `current` */
} PwNewerQuery;

/* For a pin that has got a release, or is exact. It borrows from the outcome and the finder. */
PwNewerQuery pw_newer_query_for(const PwNewerFinder *finder, const PwOutcome *outcome);
/* The newest first. */
PwNewerArray *pw_newer_find(const PwNewerFinder *finder, const PwNewerQuery *query);
