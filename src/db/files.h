/* The files of the pool. */
#pragma once

#include "db/db.h"
#include "model/link.h"

/* If the pool got the link's file before, gives the link its hashes, size and metadata. */
bool pw_db_recognize_link(PwDb *db, PwLink *link);

/* Whether any index has ever published a file. */
bool pw_db_has_files(PwDb *db);

/* `damage` is as pw_pool_damage() gives it. */
void pw_db_load_damage(PwDb *db, GHashTable *damage);
void pw_db_store_damage(PwDb *db, GHashTable *damage);
