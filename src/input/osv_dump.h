/* A dump of OSV records: a zip, a folder of JSON files, or one such file. */
#pragma once

#include "model/advisory.h"

#define PW_OSV_MAX_ZIP_SIZE (512 * 1024 * 1024)

typedef struct {
    PwAdvisoryArray *advisories;
    unsigned records;    /* about Python, the withdrawn ones too */
    GHashTable *skipped; /* the names of the files that are malformed */
    char *first_skipped; /* "NAME: why", or NULL */
} PwOsvDump;

void pw_osv_dump_free(PwOsvDump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwOsvDump, pw_osv_dump_free)

/* A text that changes whenever the dump does, and when it was last written, in Unix seconds. */
char *pw_osv_dump_validator(const char *path, gint64 *modified, GError **error);
/* Each fails if the dump has not one sound record about Python. No message names the dump. */
PwOsvDump *pw_osv_dump_read(const char *path, GError **error);
PwOsvDump *pw_osv_dump_read_zip(GBytes *bytes, GError **error);
