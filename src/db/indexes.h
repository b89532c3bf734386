/* Indexes and their snapshots. */
#pragma once

#include "db/db.h"
#include "model/status.h"

typedef struct {
    PwIndex *index;    /* at its latest snapshot */
    unsigned rendered; /* the snapshot that the tree is known to show in full */
    bool stored;       /* false for an index that only the config has so far */
    bool filled, retired;
} PwIndexRecord;

PwIndexRecord *pw_index_record_new(const char *name);
void pw_index_record_free(PwIndexRecord *record);

static inline bool pw_index_record_is_published(const PwIndexRecord *record)
{
    return record->stored && !record->retired;
}

/* Every PwIndexRecord, by name. */
GPtrArray *pw_db_load_indexes(PwDb *db);
PwIndex *pw_db_load_snapshot(PwDb *db, const char *name, unsigned snapshot);
/* The index one snapshot earlier, at the cost of what changed. */
PwIndex *pw_db_step_back(PwDb *db, const PwIndex *index);
/* The oldest snapshot on record: 1, or where the history starts again after a rebuild. */
unsigned pw_db_first_snapshot(PwDb *db, const char *index);
/* The first that had the release; 0 if none had. */
unsigned pw_db_first_snapshot_with(PwDb *db, const char *index, const char *project,
                                   const char *version);
bool pw_db_has_snapshot(PwDb *db, const char *index, unsigned snapshot);

/* The files that left the index while on the block list, whether or not they still are on it. */
PwIndex *pw_db_load_blocked(PwDb *db, const char *name);
/* Says so of a file that `index` lost in its latest snapshot. */
void pw_db_mark_blocked(PwDb *db, const PwIndex *index, PwEntry *entry);
/* The files that were yanked here when they left the index, and those of their releases that left
 * with them. */
PwIndex *pw_db_load_old_yanks(PwDb *db, const char *name);
/* For the SHA-256 of each file that the index has, when it came: a gint64 of Unix seconds. */
GHashTable *pw_db_load_arrivals(PwDb *db, const char *index);
/* The SHA-256 under which the index last published that filename, or NULL. */
char *pw_db_former_sha256(PwDb *db, const char *index, const char *filename);

/* Within a transaction: stores `next` in place of the record's index. If installers could tell the
 * two apart, that is a new snapshot, numbered no lower than `next` asks. */
void pw_db_store_index(PwDb *db, gint64 run, const PwIndexRecord *record, PwIndex *next);
void pw_db_mark_rendered(PwDb *db, const PwIndex *index);
