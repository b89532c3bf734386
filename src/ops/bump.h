/* Moves exact pins to the newest releases that fit, in the files where they stand. */
#pragma once

#include "mirror/moves.h"

typedef struct {
    const GPtrArray *indexes; /* PwIndexConfig */
    char **requirements;      /* the pins to move, and how far; none for all */
    bool dry_run;
} PwBumpRequest;

typedef struct {
    PwFetcher *fetcher;
    GPtrArray *bounds; /* PwRequirement */
    PwMoves *moves;
    GPtrArray *files; /* the names of those that change */
    GString *diff;
} PwBump;

void pw_bump_clear(PwBump *bump);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwBump, pw_bump_clear)

/* It changes no index, so the mirror is opened as for a dry run. On failure no file has changed. */
bool pw_bump(PwMirror *mirror, const PwBumpRequest *request, PwBump *bump, GError **error);
