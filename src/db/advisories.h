/* STATE/advisories.db: our copy of the last dump of advisories that could be read. */
#pragma once

#include "model/advisory.h"

/* schema/advisories.sql explains the fields. */
typedef struct {
    char *source, *validator, *etag, *last_modified;
    gint64 modified;
    unsigned records, skipped;
    char *first_skipped;
} PwDumpFacts;

typedef struct PwAdvisoryCopy PwAdvisoryCopy;

/* NULL if there is none, or it cannot be read. */
PwAdvisoryCopy *pw_advisory_copy_open(const char *path);
/* One in memory. */
PwAdvisoryCopy *pw_advisory_copy_new(const PwDumpFacts *facts, const PwAdvisoryArray *advisories);
void pw_advisory_copy_free(PwAdvisoryCopy *copy);
/* Replaces the file atomically, so it needs no lock. */
bool pw_advisory_copy_save(PwAdvisoryCopy *copy, const char *path, GError **error);

const PwDumpFacts *pw_advisory_copy_facts(const PwAdvisoryCopy *copy);
/* Appends the project's advisories, or all if `project` is NULL. False if the file is damaged. */
bool pw_advisory_copy_load(PwAdvisoryCopy *copy, const char *project, PwAdvisoryArray *found);
