/* The files of the pool. */
#pragma once

#include "db/db.h"
#include "model/file.h"

/* If the pool got an upstream's file before, gives it its hashes, size and metadata. */
bool pw_db_recognize_file(PwDb *db, PwFile *file);

typedef enum {
    PW_USE_UNKNOWN,
    PW_USE_RECENT,  /* an index has it now, or had it after the cut-off */
    PW_USE_EXPIRED, /* none has since then */
    PW_USE_DELETED,
} PwUse;

PwUse pw_db_file_use(PwDb *db, const PwFile *file, const char *cutoff);
void pw_db_mark_deleted(PwDb *db, const PwFile *file);
