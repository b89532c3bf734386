/* How every command that writes ends, whether or not it went well. */
#pragma once

#include "mirror/mirror.h"

enum {
    PW_EXIT_OK = 0,
    PW_EXIT_FAILED = 1,
    PW_EXIT_USAGE = 2,
    PW_EXIT_LOCKED = 75,
};

/* Records the run, renders the pages for people, publishes to `destinations` (PwDestination) and
 * writes the metrics. `failure` is what stopped the command, or NULL; it is among the problems. */
void pw_finish(PwMirror *mirror, const GPtrArray *destinations, const GError *failure);
/* For a run that failed before its command began: only the record and the metrics. */
void pw_finish_early(PwMirror *mirror, const GError *failure);
/* Lets the metrics show that a sync is running. */
void pw_finish_note_start(PwMirror *mirror);
