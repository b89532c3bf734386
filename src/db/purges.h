/* The record of each `purge`, and what it has to delete. */
#pragma once

#include "db/db.h"
#include "model/file.h"

typedef struct {
    char *requirement;
    char *reason; /* or NULL */
    bool is_undo;
} PwPurgeRecord;

void pw_purge_record_free(PwPurgeRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPurgeRecord, pw_purge_record_free)

void pw_db_note_purge(PwDb *db, gint64 run, const PwPurgeRecord *record);
/* NULL if the run was no purge. */
PwPurgeRecord *pw_db_load_purge(PwDb *db, gint64 run);
bool pw_db_was_ever_purged(PwDb *db, const char *requirement);

/* Appends every matching file that the database knows, listed or not and deleted or not, with only
 * its name, `sha256` and `size`. */
void pw_db_load_matching_files(PwDb *db, const PwRequirement *requirement, PwFileArray *files);
/* Adds the names of the indexes that ever listed the file to the set. */
void pw_db_load_holders(PwDb *db, PwFile *file, GHashTable *indexes);
