/* One set of bytes on its way into the pool. The files that share a SHA-256 share a blob. */
#pragma once

#include "pool/contents.h"
#include "pool/internal.h"
#include "pool/part.h"

/* In LOOKING, COPYING and CHECKING a worker has the blob; in RECEIVING, its part. */
typedef enum {
    PW_BLOB_LOOKING, /* for a whole copy in the pool or the staging area */
    PW_BLOB_COPYING, /* from a local file or from memory */
    PW_BLOB_RECEIVING,
    PW_BLOB_CHECKING,
    PW_BLOB_READY,
    PW_BLOB_FAILED,
} PwBlobState;

typedef struct {
    PwPool *pool;
    PwBlobState state;
    PwLink *expected; /* a copy of the file that first asked for it */
    GBytes *bytes;    /* its source, for an alias wheel */
    char *key;
    PwPart part;
    PwLane lane;
    bool has_leftover;        /* the staging area has bytes of an earlier run */
    bool is_multipart;        /* from several replies or runs */
    unsigned bad_copies;      /* how many corrupt ones it has been fetched again after */
    bool is_corrupt;          /* the bytes were wrong; staged ones are gone */
    bool may_be_bad_transfer; /* no digest says that upstream's own copy is the wrong one */
    bool was_refused;         /* as for a PwLink */
    bool is_counted;          /* in the pool's progress */

    gint64 size;
    char *sha256, *metadata_sha256;
    PwContents contents;
    char *pool_path, *pool_metadata_path; /* a good copy under the root; NULL if it is staged */
    bool is_in_place;                     /* that copy is outside the pool, which will link to it */
    GError *error;
} PwBlob;

/* The file's SHA-256 if that is known, else a digest of what upstream says about it. */
char *pw_blob_key(const PwLink *link);
/* NULL if there is none, or if it failed for a reason that may not hold for this file. */
PwBlob *pw_blob_find(const PwPool *pool, const PwLink *link);
/* Whether an earlier run seems to have staged all of the file. */
bool pw_blob_seems_staged(const PwPool *pool, const PwLink *link);
/* Starts a blob for the file, unless it has one. `bytes` may be NULL. */
void pw_blob_want(PwPool *pool, const PwLink *link, GBytes *bytes);
/* The same, for a transfer that brings the whole file. It is handed over or cancelled. */
bool pw_blob_adopt(PwPool *pool, const PwLink *link, PwTransfer *transfer, const PwHead *head,
                   GError **error);
void pw_blob_free(PwBlob *blob);

char *pw_blob_staged_metadata(const PwBlob *blob);
/* For the workers. Each leaves the blob with an `error`, with its `sha256`, or, if
 * pw_blob_look() finds nothing, with neither. */
void pw_blob_look(void *data);
void pw_blob_copy(void *data);
void pw_blob_check(void *data);
/* Checks the file at `pool_path` where it lies. */
void pw_blob_check_in_place(void *data);
/* Gives up on the staged bytes. */
void pw_blob_discard(void *data);
