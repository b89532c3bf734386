/* Published files whose copy in the pool is missing or damaged. The pool remembers what it finds,
 * and the database keeps that from run to run. `records` holds PwIndexRecord. */
#pragma once

#include "db/indexes.h"
#include "model/problem.h"
#include "pool/pool.h"

/* Each file that some index publishes, once. They stay the indexes'. */
PwFileArray *pw_damage_published_files(const GPtrArray *records);
/* A quick look, which finds the files that are missing or have another size. */
void pw_damage_scan(PwPool *pool, const GPtrArray *records);
/* Hashes again the published files that are known to be damaged, in case they were repaired. */
void pw_damage_recheck(PwPool *pool, const GPtrArray *records);
/* An error for each file of the index that is known to be damaged. */
void pw_damage_report(PwPool *pool, const PwIndex *index, PwProblems *problems);
