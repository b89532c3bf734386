/* The chains that lead to a project's releases. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    PwIndex *index;
    PwEntryArray *files; /* those that were asked about, sorted */
    GPtrArray *reasons;  /* PwReason: from the pins, then from wheels that no pin needs */
} PwWhy;

void pw_why_clear(PwWhy *why);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwWhy, pw_why_clear)
bool pw_why_read(PwMirror *mirror, const char *index, const char *project, PwWhy *why,
                 GError **error);
/* "came with `sync` in snapshot 3", for a release at the top of a chain that has no pin. */
char *pw_why_arrival(PwMirror *mirror, const PwWhy *why, const char *project, const char *version);
