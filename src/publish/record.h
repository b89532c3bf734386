/* The manifest of what this mirror has put on a far side. It is kept there, so it travels with a
 * drive, under a name with the mirror's id, so that no other mirror takes it for its own. */
#pragma once

#include "publish/far.h"
#include "publish/manifest.h"

typedef struct PwRecord PwRecord;

/* Changes nothing. The arguments must outlive the record. */
PwRecord *pw_record_open(const PwConfig *config, const char *destination, PwFar *far,
                         GError **error);
void pw_record_free(PwRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRecord, pw_record_free)

/* It stays the record's. Empty if we never published there. */
PwManifest *pw_record_manifest(const PwRecord *record);
/* Writes the manifest, unless the far side has it as it is. */
bool pw_record_save(PwRecord *record, GError **error);
