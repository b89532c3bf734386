/* The mirror's id, its revisions, and how far root and each destination have followed them. */
#pragma once

#include "db/db.h"
#include "model/config.h"
#include "model/revision.h"

typedef struct {
    char *id;             /* NULL until a run has written the marks */
    gint64 root_revision; /* the number that root's mark is known to have reached */
    bool took_over;       /* the admin gave it the id of an older mirror */
} PwIdentity;

PwIdentity pw_db_load_identity(PwDb *db);
void pw_db_store_identity(PwDb *db, const PwIdentity *identity);

/* The latest, or NULL. A run makes one with its first snapshot. */
PwRevision *pw_db_load_revision(PwDb *db);
/* Makes this run's revision the latest, even if the run has made no snapshot. */
void pw_db_advance_revision(PwDb *db, gint64 run);
PwLineage pw_db_compare_revision(PwDb *db, const PwRevision *found);
/* Says that the run has adopted all that `found` published. With `is_exact`, the database now
 * publishes nothing else, so `found` becomes its latest revision. */
void pw_db_adopt_revision(PwDb *db, gint64 run, const PwRevision *found, bool is_exact);

/* Says that the destination has the latest revision. */
void pw_db_note_published(PwDb *db, const PwDestination *destination);
void pw_db_forget_published(PwDb *db, const PwDestination *destination);
bool pw_db_is_behind(PwDb *db, const PwDestination *destination);
