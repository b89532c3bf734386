/* Parses each row of the table `metadata` once. */
#pragma once

#include "db/db.h"
#include "pep/metadata.h"

/* It stays the database's. NULL if `headers` is NULL or damaged. */
PwMetadata *pw_db_parse_metadata(PwDb *db, gint64 id, const char *headers);

/* Between these two, other cores do the parsing, which is much of the work of loading. What
 * pw_db_parse_metadata() gives may then be referenced, but not read. The end notes any damage. */
void pw_db_begin_parsing(PwDb *db);
void pw_db_end_parsing(PwDb *db);
