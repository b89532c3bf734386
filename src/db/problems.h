/* The problems of each run, and those that stand open. */
#pragma once

#include "db/db.h"
#include "model/problem.h"

/* Sources of open problems. */
#define PW_SOURCE_GATE "gate"
#define PW_SOURCE_SYNC "sync"

/* Replaces the run's problems. Allowed ones are not recorded. */
void pw_db_store_run_problems(PwDb *db, gint64 run, const PwProblems *problems);
/* Appends those of the run's problems that are not an index's open ones. */
void pw_db_load_run_problems(PwDb *db, gint64 run, PwProblems *problems);
/* Appends all of the run's errors. */
void pw_db_load_run_errors(PwDb *db, gint64 run, PwProblems *problems);
/* The pw_problem_key() of each warning that the last run of `command` gave, or for sync the last
 * of each index. */
GHashTable *pw_db_load_known_warnings(PwDb *db, const char *command);

/* In these, `index` is NULL for the problems that are about no one index. */
/* Appends them, the allowed ones too. With a NULL `source`, those of every source. */
void pw_db_load_open_problems(PwDb *db, const char *index, const char *source,
                              PwProblems *problems);
void pw_db_open_problem(PwDb *db, const char *index, const char *source, const PwProblem *problem);
/* With a NULL `source`, those of every source. With a `subject`, only the warnings about it. */
void pw_db_close_problems(PwDb *db, const char *index, const char *source, const char *subject);
void pw_db_replace_open_problems(PwDb *db, const char *index, const char *source,
                                 const PwProblems *problems);

/* A digest of the settings under which the gate last judged the index; NULL if there is none. */
char *pw_db_load_judged_under(PwDb *db, const char *index);
void pw_db_store_judged_under(PwDb *db, const char *index, const char *digest);
