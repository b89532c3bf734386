/* The exact pins that a bump may move, the releases that each could move to, and the indexes that
 * would feel it. mirror/move_search.h then chooses among those releases. */
#pragma once

#include "input/editable_file.h"
#include "mirror/planning.h"
#include "resolve/newer.h"

/* One pin as it stands in its file, however many indexes read that. */
typedef struct {
    const PwPin *pin;            /* as the first index that was asked for reads it */
    const PwIndexConfig *frozen; /* an index that forbids the move, or NULL */
    GPtrArray *indexes;          /* PwIndexConfig: all that read it */
    char *path;                  /* of its file, with no symbolic links */
    unsigned line;
    char *project;       /* the real name */
    PwNewerArray *newer; /* the newest first, with the obstacles that any index has */
    PwNewer *chosen;     /* NULL if it stays */
    bool has_target;     /* its marker is true somewhere */
    unsigned group;      /* is the same for pins that repeat one version in one list */
    unsigned skipped;    /* how many of `newer` the search has stopped considering */
} PwMove;

void pw_move_free(PwMove *move);
PW_DEFINE_ARRAY(PwMoveArray, pw_move_array, PwMove, pw_move_free)
const PwVersion *pw_move_current(const PwMove *move);
void pw_move_rule_out_all(PwMove *move, PwObstacle obstacle, const char *why);

typedef struct {
    const PwIndexConfig *config;
    const PwIndex *published;
    GPtrArray *lists; /* PwPinList */
    bool is_asked;
    bool is_planned;    /* as are those that were asked for, or share a pin with one */
    PwPlanning *before; /* of the lists as they are; NULL unless `is_planned` */
} PwMovedIndex;

typedef struct {
    PwFetcher *fetcher;
    GPtrArray *indexes;      /* PwMovedIndex, for all that are in the config */
    const GPtrArray *bounds; /* PwRequirement: the pins to move, and how far. None for all */
    PwMoveArray *all;        /* in the order of the lists */
    GHashTable *by_pin;      /* PwPin of any index, constraints too, to its PwMove */
    GPtrArray *files;        /* PwEditableFile, of the pins that have somewhere to go */
} PwMoves;

/* Reads the pin lists. `asked` are PwIndexConfig. `bounds` may be NULL. */
PwMoves *pw_moves_new(PwFetcher *fetcher, const GPtrArray *asked, const GPtrArray *bounds);
void pw_moves_free(PwMoves *moves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMoves, pw_moves_free)

/* Plans the indexes, and gives each move its newer releases. If an index's cuda-toolkit cannot be
 * read, that is added to `faults`, and NVIDIA's pins stay. */
bool pw_moves_find_newer(PwMoves *moves, PwProblems *faults, GError **error);
/* NULL if none of its pins can move. */
PwEditableFile *pw_moves_file(const PwMoves *moves, const PwMove *move);
/* Whether the bound is about the pin's project, under either of its names. */
bool pw_moves_bound_names(const PwMoves *moves, const PwRequirement *bound, const PwMove *move);
