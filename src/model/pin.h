/* Pin lists, as they were read. */
#pragma once

#include "model/problem.h"
#include "pep/requirement.h"

typedef struct {
    PwRequirement *requirement;
    char **hashes; /* "ALGORITHM:HEX" in lower case, from --hash; NULL if there are none */
    char *place;   /* "pins/cu130.txt:4" */
    char *marker;  /* as written, or NULL */
    char *comment; /* the rest of its line from the "#", or NULL; of "a | b # c", b has it */
} PwPin;

/* Refs `requirement`. */
PwPin *pw_pin_new(const PwRequirement *requirement, const char *place);
void pw_pin_free(PwPin *pin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPin, pw_pin_free)

/* One line for `port` to print again: a pin, or else a comment, a blank or an option. */
typedef struct {
    const PwPin *pin;
    char *text;
} PwPinLine;

/* One file of `pins =`, with all that it includes. Its pins are to install together. */
typedef struct {
    char *name;             /* the file, as messages give it */
    GPtrArray *pins;        /* PwPin */
    GPtrArray *constraints; /* PwPin, from -c */
    bool prereleases;       /* --pre */
    GPtrArray *lines;       /* PwPinLine, with what -r includes in its place */
    GPtrArray *problems;    /* PwProblem with no index: the lines that failed or were ignored */
} PwPinList;

PwPinList *pw_pin_list_new(const char *name);
void pw_pin_list_free(PwPinList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPinList, pw_pin_list_free)
/* Give a pin or a text, not both. */
void pw_pin_list_add_line(PwPinList *list, const PwPin *pin, const char *text);
