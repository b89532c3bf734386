/* A wheel or an sdist as the pool stores it. It never changes: to differ, copy its fields. */
#pragma once

#include "pep/filename.h"
#include "pep/metadata.h"

/* For a file that a plan names and that is not downloaded yet, `sha256` may be NULL, `size` -1,
 * and `upload_time` NULL. */
typedef struct {
    PwFilename *name;
    char *sha256;
    gint64 size;
    char *url;             /* where it came from; NULL if that was no upstream */
    char *validator;       /* as for a PwLink */
    char *requires_python; /* upstream's page's, else the metadata's; or NULL */
    char *upload_time;     /* ISO 8601 in UTC */
    char *metadata_sha256; /* NULL for an sdist */
    PwMetadata *metadata;
} PwFileFields;
typedef const PwFileFields PwFile;

PwFile *pw_file_copy(PwFile *file);
void pw_file_free(PwFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFile, pw_file_free)
PW_DEFINE_ARRAY(PwFileArray, pw_file_array, PwFile, pw_file_free)

/* In the order of pw_filename_compare(). */
void pw_file_array_sort(PwFileArray *files);

/* "packages/ab/SHA256/FILENAME", below the root. A wheel's metadata adds ".metadata". */
char *pw_file_pool_path(PwFile *file);
