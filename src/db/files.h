/* The files of the pool. */
#pragma once

#include "db/db.h"
#include "model/link.h"

/* If the pool got the link's file before, gives the link its hashes, size and metadata. */
bool pw_db_recognize_link(PwDb *db, PwLink *link);

typedef enum {
    PW_USE_UNKNOWN,
    PW_USE_RECENT,  /* an index has it now, or had it after the cut-off */
    PW_USE_EXPIRED, /* none has since then */
    PW_USE_DELETED,
} PwUse;

PwUse pw_db_file_use(PwDb *db, PwFile *file, const char *cutoff);
void pw_db_mark_deleted(PwDb *db, PwFile *file);
