/* STATE/pinwheel.db. A failed query gives an empty result; pw_db_check() then tells, and must be
 * asked before anything is done on the strength of a result. */
#pragma once

#include "base/error.h"

typedef struct PwDb PwDb;

/* Migrates an older database, and refuses a newer one untouched. Unless `writable`, the file stays
 * as it is, need not exist, and is seen as it was at this moment. */
PwDb *pw_db_open(const char *path, bool writable, GError **error);
void pw_db_close(PwDb *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwDb, pw_db_close)

bool pw_db_check(PwDb *db, GError **error);
void pw_db_begin(PwDb *db);
/* Rolls back instead if anything has failed since the last check. */
bool pw_db_commit(PwDb *db, GError **error);
/* Also forgets any failure since the last check. */
void pw_db_roll_back(PwDb *db);

/* Reads every page of the file. Fails with PW_ERROR_CORRUPT. */
bool pw_db_verify(PwDb *db, GError **error);
/* Renames a closed database to PATH.damaged. */
bool pw_db_set_aside(const char *path, GError **error);
/* Between these two, many small queries share one lock, and so take half the time. */
void pw_db_begin_reading(PwDb *db);
void pw_db_end_reading(PwDb *db);
