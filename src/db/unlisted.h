/* The files that no index lists: which are known, which have expired, and which may be deleted. */
#pragma once

#include "db/db.h"
#include "model/file.h"
#include "model/revision.h"

/* A file that an index lists counts as kept. */
PwUnlisted pw_db_find_unlisted(PwDb *db, const char *filename, const char *sha256);
/* Likewise, by the pool's path of the file or of its metadata. */
PwUnlisted pw_db_find_unlisted_path(PwDb *db, const char *path);

/* Says that a file that no index ever listed is this mirror's. A rebuild must be recorded too. */
void pw_db_note_found(PwDb *db, PwFile *file);

/* Appends the kept files that no index has listed since the end of `run`, with only their name,
 * `sha256` and `size`. None if the database was rebuilt since: any may have been in use. Those
 * that were deleted before that rebuild go to `deleted_before`. */
void pw_db_load_expired(PwDb *db, gint64 run, PwFileArray *expired, PwFileArray *deleted_before);
/* Records the decision to delete the file, from the pool and from every destination. */
void pw_db_collect(PwDb *db, PwFile *file);
/* For a rebuild: in the lost history, a deleted file may have been published again. */
void pw_db_forget_collected(PwDb *db);
