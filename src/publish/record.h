/* An open destination, with the manifest of what this mirror has put there. That record is kept at
 * the destination, so it travels with a drive. Its name has the mirror's id, so that no other
 * mirror takes it for its own. */
#pragma once

#include "publish/destination.h"
#include "publish/manifest.h"

typedef struct {
    PwDestinationFs *fs;
    PwManifest *manifest; /* empty if we never published there */
    char *name;           /* of the record's file */
    char *folder;         /* in STATE, where a copy of that file is kept */
    GBytes *saved;        /* that file as the destination has it, or NULL */
    /* The manifest stands in for a listing: `fs` has looked at nothing, and the pool is unread. */
    bool is_trusted;
} PwRecord;

/* Changes nothing. With `may_trust`, a complete record is trusted. `config` and `destination` must
 * outlive the record. Here and wherever a record is used, an error's message does not name the
 * destination, and holds none of its credentials. */
PwRecord *pw_record_open(const PwConfig *config, const PwDestination *destination, const char *id,
                         bool may_trust, GError **error);
void pw_record_free(PwRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRecord, pw_record_free)

/* Writes the manifest, unless the destination has it as it is. */
bool pw_record_save(PwRecord *record, GError **error);
