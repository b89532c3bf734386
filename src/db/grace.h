/* Measures the grace period of gc so that a jump of the clock does not shorten it. */
#pragma once

#include "db/db.h"

/* Records the machine's boot beside a run that has just started. */
void pw_db_note_boot(PwDb *db, gint64 run);
/* The last run that surely ended `seconds` ago or earlier; 0 if none did. */
gint64 pw_db_last_run_before(PwDb *db, gint64 seconds);
