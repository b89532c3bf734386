/* The manifest of what this mirror has put at a destination. It is kept there, so it travels with a
 * drive, under a name with the mirror's id, so that no other mirror takes it for its own. */
#pragma once

#include "publish/destination.h"
#include "publish/manifest.h"

typedef struct PwRecord PwRecord;

/* Changes nothing. The arguments must outlive the record. */
PwRecord *pw_record_open(const PwConfig *config, const char *destination, PwDestinationFs *fs,
                         GError **error);
void pw_record_free(PwRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRecord, pw_record_free)

/* It stays the record's. Empty if we never published there. */
PwManifest *pw_record_manifest(const PwRecord *record);
/* Writes the manifest, unless the destination has it as it is. */
bool pw_record_save(PwRecord *record, GError **error);
