/* How far a mirror has come. The database, root and each destination carry a revision. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

/* A revision remembers this many of the revisions that led to it, itself included. */
#define PW_REVISION_HISTORY 200

typedef struct {
    gint64 number;
    GPtrArray *tokens; /* random texts: its own first, then ever older ones; never empty */
} PwRevision;

/* With no tokens yet. */
PwRevision *pw_revision_new(gint64 number);
void pw_revision_free(PwRevision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRevision, pw_revision_free)

/* NULL for NULL. */
const char *pw_revision_token(const PwRevision *revision);
PwRevision *pw_revision_copy(const PwRevision *revision);
json_t *pw_revision_to_json(const PwRevision *revision);
/* NULL if `object` is none, or no revision. */
PwRevision *pw_revision_from_json(const json_t *object);

/* How a revision that was found in root or at a destination relates to the database. */
typedef enum {
    PW_LINEAGE_KNOWN,     /* the database has been through it */
    PW_LINEAGE_AHEAD,     /* it follows from the database's latest */
    PW_LINEAGE_DIVERGED,  /* each has changes that the other lacks */
    PW_LINEAGE_UNRELATED, /* they have no revision in common */
} PwLineage;

/* What the database says about a file that no index lists. */
typedef enum {
    PW_UNLISTED_UNKNOWN,
    PW_UNLISTED_KEPT,
    PW_UNLISTED_COLLECTED, /* its deletion is on record */
} PwUnlisted;
