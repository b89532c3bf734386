/* Keeps our copy of the advisories current, and says what is wrong with their dump. */
#pragma once

#include "db/advisories.h"
#include "mirror/mirror.h"

/* Gives the block list its advisories, the first time that it is called. Only with `refetch` is
 * the server of a dump asked whether there is a newer one than our copy. */
void pw_advisory_source_open(PwMirror *mirror, bool refetch);
void pw_advisory_source_free(PwAdvisorySource *source);

/* The dump that is in use, and its time in Unix seconds; NULL if there is none. */
const PwDumpFacts *pw_advisory_source_facts(const PwMirror *mirror, gint64 *modified);

/* For `status`: the dump may have changed since the last run, so its word replaces that run's. */
void pw_advisory_source_update_status(PwMirror *mirror, PwStatus *status);
