/* What root has and the database does not know. It is left alone, and reported. */
#pragma once

#include "db/db.h"
#include "model/problem.h"
#include "pool/pool.h"

/* The wheels and sdists in the pool. */
PwFileArray *pw_unknown_files(const PwPool *pool, PwDb *db, GError **error);
/* Warns of those, and of each folder with the pages of an index that is not among `records`. */
bool pw_unknown_report(const char *root, const PwPool *pool, PwDb *db, const GPtrArray *records,
                       PwProblems *problems, GError **error);
