/* The files by which root and state say whose they are. docs/reliability.md has the rules. */
#pragma once

#include "base/error.h"
#include "model/revision.h"

/* ROOT/.pinwheel-mark */
typedef struct {
    char *id;
    PwRevision *revision;
    char *state;        /* the mirror's state folder, relative to root */
    GPtrArray *indexes; /* the names of those that it publishes */
} PwMark;

void pw_mark_free(PwMark *mark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMark, pw_mark_free)

/* NULL if it is missing or damaged. */
PwMark *pw_mark_read(const char *root);
/* Writes it only if it differs. */
bool pw_mark_write(const char *root, const PwMark *mark, GError **error);

/* The id in FOLDER/.pinwheel-id, or NULL. */
char *pw_mark_read_id(const char *folder);
bool pw_mark_write_id(const char *folder, const char *id, GError **error);

/* Whether the folder is the root of a mirror, or a copy of one. */
bool pw_mark_is_root(const char *folder);
