/* Fills a part from the network: from where it was left, and in several ranges at once when a
 * connection would be idle. Hashing and writing are left to the workers. */
#pragma once

#include "pool/internal.h"
#include "pool/part.h"

typedef struct {
    gint64 size;
    bool is_multipart;   /* from more than one reply, so a mismatch may be our own fault */
    bool has_wrong_size; /* so the bytes so far are not worth keeping */
    bool was_refused;    /* as for a PwLink */
    const GError *error;
} PwDownloadResult;

typedef struct {
    const PwLink *expected;
    bool has_digest; /* else only a validator shows that two replies belong together */
    PwPart *part;
    PwLane *lane;
    bool has_leftover;   /* the part has bytes of an earlier run */
    unsigned bad_copies; /* how often it has come damaged in this run */
    /* Writes may still be waiting in the lane. */
    void (*done)(const PwDownloadResult *result, void *data);
    void *data;
} PwDownloadOrder;

/* The caller has reserved the space if the link has a size. */
void pw_download_start(PwPool *pool, const PwDownloadOrder *order);
/* Goes on with a transfer that turned out to bring the whole file. Returns as PwSink.head does. */
bool pw_download_adopt(PwPool *pool, const PwDownloadOrder *order, PwTransfer *transfer,
                       const PwHead *head, GError **error);
/* Writes out what has been waiting, and finds work for idle connections. Returns the bytes that
 * the running downloads have. */
gint64 pw_downloads_poll(PwPool *pool);
/* The error for a file that is not of the size that its page states. */
bool pw_download_fail_size(GError **error, gint64 stated, bool is_larger);
