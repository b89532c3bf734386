/* A wheel or an sdist, as an upstream offers it or as an index publishes it. Reference-counted. */
#pragma once

#include "pep/filename.h"
#include "pep/metadata.h"

typedef enum {
    PW_ORIGIN_UPSTREAM,
    PW_ORIGIN_LOCAL, /* from `add` */
    PW_ORIGIN_ALIAS, /* our own metadata-only wheel under an old name */
} PwOrigin;

typedef struct {
    PwFilename *name;
    PwOrigin origin;
    char *url;    /* with no credentials and no fragment; NULL if it is not from an upstream */
    char *sha256; /* NULL until known */
    gint64 size;  /* -1 until known */
    /* NULL if upstream gave a SHA-256. Else what it gave to tell versions of the bytes apart:
     * "md5=HEX" or another digest, "mtime=TIME,size=BYTES" for a file on disk, or "". */
    char *stamp;
    char *requires_python; /* upstream's page's, else the metadata's; or NULL */
    char *upload_time;     /* ISO 8601 in UTC; every published file has one */

    /* The reason, which may be "", or NULL if the file is not yanked. */
    char *yanked_upstream;
    char *yanked_here;

    bool offers_metadata;  /* upstream serves URL.metadata (PEP 658) */
    char *metadata_sha256; /* upstream's claim, and the truth once the wheel is fetched */
    PwMetadata *metadata;  /* NULL until read; every published file has it */

    /* Why it could not be read or fetched. PW_ERROR_INVALID rules the file out; any other code
     * fails the pins that need it. The message names the file, unless the host is unreachable. */
    GError *error;
} PwFile;

PwFile *pw_file_new(const char *filename, GError **error);
PwFile *pw_file_copy(const PwFile *file);
PwFile *pw_file_ref(const PwFile *file);
void pw_file_unref(PwFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFile, pw_file_unref)
/* An empty array that owns its files. */
GPtrArray *pw_file_array_new(void);
/* Refs each of `more`, which may be NULL. */
void pw_file_array_extend(GPtrArray *files, const GPtrArray *more);

bool pw_file_is_wheel(const PwFile *file);
/* By project and version alone. */
bool pw_file_matches(const PwFile *file, const PwRequirement *requirement);
/* The reason that installers see, or NULL. */
const char *pw_file_yanked(const PwFile *file);
/* The project that an alias wheel stands for, else NULL. */
const char *pw_file_alias_of(const PwFile *file);
/* Refs `metadata`, and takes Requires-Python from it if upstream gave none. */
void pw_file_set_metadata(PwFile *file, const PwMetadata *metadata);

/* "nvidia-cublas 13.0.0.19" */
char *pw_file_release_text(const PwFile *file);
bool pw_file_same_release(const PwFile *a, const PwFile *b);
/* By project, then oldest version first, then filename. */
int pw_file_compare(const PwFile *a, const PwFile *b);
void pw_file_array_sort(GPtrArray *files);
/* In a sorted array, which may be NULL: whether the name is there, and where it is or belongs. */
bool pw_file_array_locate(const GPtrArray *files, const PwFilename *name, unsigned *position);
PwFile *pw_file_array_find(const GPtrArray *files, const PwFilename *name);
/* A file of that release, by the texts of its names; NULL also for a NULL array or project. */
PwFile *pw_file_array_find_version(const GPtrArray *files, const char *project,
                                   const char *version);
/* In a sorted array, the position after the last file of the release at `start`. */
unsigned pw_file_array_release_end(const GPtrArray *files, unsigned start);

/* Walks two sorted arrays, either of which may be NULL, filename by filename. */
typedef struct {
    const GPtrArray *lefts, *rights;
    unsigned next_left, next_right;
    PwFile *left, *right; /* of the filename in hand; NULL on a side that lacks it */
} PwFileMerge;

/* False after the last filename. */
bool pw_file_merge_next(PwFileMerge *merge);

/* "packages/ab/SHA256/FILENAME", below the root. A wheel's metadata adds ".metadata". */
char *pw_file_pool_path(const PwFile *file);
/* "upstream", "local" or "alias". Unknown text reads as upstream. */
const char *pw_origin_text(PwOrigin origin);
PwOrigin pw_origin_from_text(const char *text);
