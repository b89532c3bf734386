/* What the parts of the pool share.
 *   fetch.c, metadata.c   what callers ask for, file by file
 *   blob.c                the life of one set of bytes, however many files have them
 *   download.c, peek.c    all of a remote file, or just enough for its metadata
 *   admit.c, stored.c     the files under the root */
#pragma once

#include "base/workers.h"
#include "net/stream.h"
#include "pool/flusher.h"
#include "pool/pool.h"
#include "pool/space.h"

/* Up to this size a file shares its connection, and costs little more than its metadata. */
#define PW_SMALL_FILE_SIZE ((gint64)512 * 1024)

struct PwPool {
    const PwConfig *config;
    PwNet *net;
    const PwEvents *events;
    char *staging; /* STATE/partial, or a scratch pool's own folder */
    bool has_staging, is_scratch;
    bool links_in_place; /* see pool/in_place.h */
    PwWorkers *workers;
    PwFlusher *flusher;
    PwPoolWatch watch;    /* zeros if nothing watches */
    GPtrArray *blobs;     /* owns every PwBlob of the run */
    GHashTable *by_key;   /* the newest PwBlob for each key */
    GHashTable *readings; /* "KEY/FILENAME" to the PwLink that had its metadata read */
    GHashTable *admitted; /* paths under the root */
    GHashTable *damage;   /* see pw_pool_damage() */

    /* For the call in progress. */
    PwSpace space;
    PwProgress progress; /* `bytes_done` leaves out the downloads that are still receiving */
    unsigned waiting;    /* downloads, peeks and metadata requests that have not ended */
    GQueue receiving;    /* PwDownload */
};

/* Work is started between these two. The second returns when all of it has ended. */
void pw_pool_begin(PwPool *pool);
void pw_pool_run(PwPool *pool);

/* The file's path in the pool, with `suffix` after it. */
char *pw_pool_path(const PwPool *pool, PwFile *file, const char *suffix);
/* The real path of the file that `url` names, if it is under the root; else NULL. */
char *pw_pool_path_in_place(const PwPool *pool, const char *url);
/* A new array of the same files, with no references of its own. Unknown sizes come first. */
PwLinkArray *pw_pool_largest_first(const PwLinkArray *links);
/* Gives the file a copy of `error` that names it. */
void pw_pool_set_error(PwLink *link, const GError *error);
/* Reads the file itself, or with `is_metadata` the .metadata beside it, to fill `metadata`. */
bool pw_pool_read_path(PwLink *link, const char *path, bool is_metadata, GError **error);
