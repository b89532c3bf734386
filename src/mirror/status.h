/* Gathers how the mirror stands, and its history. */
#pragma once

#include "mirror/mirror.h"

/* `for_people` adds the reasons, renames and recent changes that the pages show. */
PwStatus *pw_status_gather(PwMirror *mirror, bool for_people);
/* For `status`: unless a run is changing them, also takes a quick look at
 * root and at each destination that is a folder. */
PwStatus *pw_status_inspect(PwMirror *mirror, GError **error);
/* Appends the index's PwSnapshot with their changes, newest first: at most `count`, and none from
 * before the run `since`. */
void pw_status_add_history(PwMirror *mirror, const PwIndex *index, unsigned count, gint64 since,
                           GPtrArray *snapshots);

typedef struct {
    GPtrArray *runs;      /* PwRun, newest first */
    GPtrArray *snapshots; /* PwSnapshot that they made */
} PwLog;

void pw_log_clear(PwLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwLog, pw_log_clear)
/* The last `limit` runs, or those that changed `index` if it is not NULL. */
bool pw_log_read(PwMirror *mirror, const char *index, unsigned limit, PwLog *log, GError **error);
