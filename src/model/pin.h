/* Pin lists, as they were read. */
#pragma once

#include "model/entry.h"
#include "model/problem.h"
#include "model/target_set.h"

typedef struct {
    PwRequirement *requirement;
    char **hashes;  /* "ALGORITHM:HEX" in lower case, from --hash; NULL if there are none */
    char *place;    /* "pins/cu130.txt:4" */
    char *marker;   /* as written, or NULL */
    char *comment;  /* the rest of its line from the "#", or NULL; of "a | b # c", b has it */
    bool is_locked; /* it is an entry of a lock, so what it needs is not followed */
    /* The only files that meet it, from a lock or a URL; else NULL. One has a `url` if it may be
     * fetched from there. */
    PwLinkArray *files;
    char *unlisted_host;  /* of a URL in the lock that url_hosts does not allow, or NULL */
    PwFile *only;         /* set when pinwheel itself asks for one file */
    PwTargetSet excluded; /* likewise, the targets for which it does not ask */
} PwPin;

/* Refs `requirement`. */
PwPin *pw_pin_new(const PwRequirement *requirement, const char *place);
/* `extras` are joined by commas, or NULL. The filename stands as its place. */
PwPin *pw_pin_for_file(PwFile *file, const char *extras);
void pw_pin_free(PwPin *pin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPin, pw_pin_free)

/* Of PwPin from one list. */
bool pw_pins_are_locked(const GPtrArray *pins);

/* One line for `port` to print again: a pin, or else a comment, a blank or an option. */
typedef struct {
    const PwPin *pin;
    char *text;
} PwPinLine;

/* One file of `pins =`, with all that it includes. Its pins are to install together. */
typedef struct {
    char *name;             /* the file, as messages give it */
    const char *lock_tool;  /* of a lock: "uv", "poetry" and so on, for messages; else NULL */
    GPtrArray *pins;        /* PwPin */
    GPtrArray *constraints; /* PwPin, from -c */
    /* Of a lock whose extras exclude each other: a GPtrArray of PwPin for each choice of them. */
    GPtrArray *selections;
    bool prereleases;     /* --pre */
    GPtrArray *lines;     /* PwPinLine, with what -r includes in its place */
    PwProblems *problems; /* PwProblem with no index: the lines that failed or were ignored */
} PwPinList;

PwPinList *pw_pin_list_new(const char *name);
void pw_pin_list_free(PwPinList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPinList, pw_pin_list_free)
/* Give a pin or a text, not both. */
void pw_pin_list_add_line(PwPinList *list, const PwPin *pin, const char *text);
/* An empty array that owns its lists. */
GPtrArray *pw_pin_lists_new(void);
/* Takes `pin`, and appends a list of it alone. */
void pw_pin_lists_add_single(GPtrArray *lists, PwPin *pin);
/* Whether a line or a file of one of them could not be read. */
bool pw_pin_lists_have_errors(const GPtrArray *lists);
/* False also if one is empty. Then nothing can be concluded from a pin's absence. */
bool pw_pin_lists_are_whole(const GPtrArray *lists);
/* Whether an entry of a lock is met by the file. */
bool pw_pin_locks(const PwPin *pin, PwFile *file);
/* Changes when the lists ask for something else, but not with comments, order or spelling. */
char *pw_pin_lists_digest(const GPtrArray *lists);

/* Whether --hash lets the file through. `hashes` may be NULL. */
bool pw_hashes_allow(char *const *hashes, PwFile *file);
/* A project to the GPtrArray of its PwPin among `pins`. */
GHashTable *pw_pins_by_project(const GPtrArray *pins);
