/* The history of runs. */
#pragma once

#include "db/db.h"
#include "model/status.h"

gint64 pw_db_start_run(PwDb *db, const char *command, const char *user);
/* For a run that turned out to be bad usage. It stays on record if it made a snapshot. */
void pw_db_forget_run(PwDb *db, gint64 run);
/* May be called again when more has happened. */
void pw_db_finish_run(PwDb *db, gint64 run, int exit_code, double seconds);
/* Says that the run rebuilt the database from the tree. */
void pw_db_note_rebuild(PwDb *db, gint64 run);
void pw_db_note_arguments(PwDb *db, gint64 run, const char *arguments);
/* Whether the last run that changed an index had this command and these arguments, and no such run
 * has succeeded since it began. */
bool pw_db_is_unfinished(PwDb *db, const char *command, const char *arguments);
/* Makes this run the index's last sync. */
void pw_db_note_sync(PwDb *db, gint64 run, const char *index, bool succeeded);

/* The newest first, as PwRun. With a `command`, only its runs; with an `index`, only those that
 * changed it. */
GPtrArray *pw_db_load_runs(PwDb *db, const char *command, const char *index, unsigned limit);
/* How many of the latest runs, or of those that changed `index`, go back to `time`. */
unsigned pw_db_count_runs_since(PwDb *db, const char *index, const char *time);
/* When a sync of the index last had no error, or NULL. */
char *pw_db_last_success(PwDb *db, const char *index);

/* A PwSnapshot without its changes; NULL if there is none of that number. */
PwSnapshot *pw_db_load_snapshot_record(PwDb *db, const char *index, unsigned number);
/* The latest snapshot that the index had at `time`; 0 if it had none. */
unsigned pw_db_snapshot_at(PwDb *db, const char *index, const char *time);
