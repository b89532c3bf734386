/* Why each release is in an index, and which renames were followed. */
#pragma once

#include "db/db.h"
#include "model/status.h"

/* These append PwReason and PwRename. */
void pw_db_load_reasons(PwDb *db, const char *index, GPtrArray *reasons);
void pw_db_load_renames(PwDb *db, const char *index, GPtrArray *renames);

/* Replaces the index's reasons. */
void pw_db_store_reasons(PwDb *db, const char *index, const GPtrArray *reasons);
/* A rename keeps the reason that it was first recorded with. */
void pw_db_store_rename(PwDb *db, const char *index, const PwRename *rename);
