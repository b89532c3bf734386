/* Release 1.0 kept no licences, so those of its wheels are read from the pool, once. */
#pragma once

#include "db/db.h"
#include "model/file.h"

/* The file's metadata, or NULL if it cannot be had now. `file` has only its name and hashes. */
typedef PwMetadata *PwMetadataLoad(PwFile *file, void *data);

/* Does nothing in a database that cannot be written. */
void pw_db_fill_licenses(PwDb *db, PwMetadataLoad *load, void *data);
