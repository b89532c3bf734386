/* What is known to be wrong with root, the pool and the destinations. The database keeps it from
 * run to run, so that `status` and the metrics show it until it is repaired. */
#pragma once

#include "mirror/mirror.h"

/* Looks through root for what the database does not know, and reports it. */
bool pw_findings_report_unknown(PwMirror *mirror, GError **error);
/* For `verify`: whether it found anything, or the database holds anything to be cleared. */
bool pw_findings_need_recording(PwMirror *mirror);
/* As a run ends: looks again at what earlier runs found, and records what is wrong now. */
bool pw_findings_record(PwMirror *mirror, GError **error);
/* For `verify`, which cannot record in a database that this is damaged. NULL says that it is
 * whole. */
bool pw_findings_note_database(const PwConfig *config, const GError *damage, GError **error);

/* Whether the problem is kept here, and not with the sync that met it. */
bool pw_findings_keeps(const PwProblem *problem);
/* Each appends the open problems: those of an index, or those of root and the database. */
void pw_findings_of_index(PwMirror *mirror, const PwIndex *index, PwProblems *problems);
void pw_findings_of_mirror(PwMirror *mirror, PwProblems *problems);
