/* A destination as a backup: whether it has what the database lacks, and getting that back. */
#pragma once

#include "mirror/mirror.h"
#include "publish/record.h"

/* How the destination relates to the database. For a record of release 1.0, which has no
 * revision, its pages decide. */
bool pw_backup_compare(PwMirror *mirror, PwRecord *record, PwLineage *lineage, GError **error);
/* Takes in what each destination that is ahead publishes, with its files. One that cannot be read
 * is passed over here, and fails when the run publishes to it. */
bool pw_backup_adopt(PwMirror *mirror, GError **error);
/* Tries each destination for each link that has an `error`. A file that one of them has whole is
 * staged, and its link gets its metadata and loses the error. */
void pw_backup_fetch(PwMirror *mirror, const PwLinkArray *links);
