/* What is inside the wheels, by their SHA-256. */
#pragma once

#include "db/db.h"
#include "model/gpu_summary.h"

bool pw_db_has_facts(PwDb *db, const char *sha256);
/* `facts` is fresh from inspect/, with its symbols' names. */
void pw_db_store_facts(PwDb *db, const char *sha256, const PwWheelFacts *facts);
/* NULL if the wheel has not been read. */
PwWheelFacts *pw_db_load_facts(PwDb *db, const char *sha256);
/* Forgets the wheels that are not in the pool. The names of symbols stay. */
void pw_db_prune_facts(PwDb *db);
/* SHA-256 to PwGpuFacts, for each wheel that has GPU code or is built for a CUDA. */
GHashTable *pw_db_load_gpu_facts(PwDb *db);

/* The wheels that the index publishes and that have not been read, aliases aside. */
PwFileArray *pw_db_load_unread_wheels(PwDb *db, const char *index);
/* The files of a project that any index publishes. */
PwFileArray *pw_db_load_published_files(PwDb *db, const char *project);
