/* Transfers whose bytes go to a sink as they arrive, for callers that drive the queue themselves.
 * Everything but pw_net_wake() belongs to one thread. */
#pragma once

#include "net/net.h"

typedef struct PwTransfer PwTransfer;

typedef struct {
    gint64 start, end;     /* `end` is past the last byte, or -1 for all the rest */
    const char *validator; /* for If-Range, or NULL */
} PwRange;

/* A successful reply. Its body starts where the sink asked, or else is the whole file. */
typedef struct {
    bool is_partial, not_modified, accepts_ranges;
    bool is_gzipped; /* compression was to be undone, and libcurl could not */
    gint64 start;
    gint64 total; /* the size of the whole file, or -1 */
    const char *url, *content_type, *etag, *last_modified;
    const char *validator; /* what If-Range may use, or NULL */
} PwHead;

/* Each try calls `range`, `head` and then `body`. If either of those returns false the transfer
 * ends: with its error, or as a success if it sets none. */
typedef struct {
    PwRange (*range)(void *data); /* NULL to ask for the whole, with compression undone */
    bool (*head)(const PwHead *head, void *data, GError **error);
    bool (*body)(const char *bytes, size_t size, void *data, GError **error);
    /* Whether a reply that ended well was cut short all the same. May be NULL. */
    bool (*wants_more)(void *data);
    /* Once, after the last try, and never from within the call that queued the transfer. */
    void (*done)(const GError *error, void *data);
} PwSink;

typedef enum {
    PW_LOAD_LIGHT, /* shares a connection where the server allows it */
    PW_LOAD_BULK,  /* gets a connection to itself */
} PwLoad;

/* A host's transfers start in the order of these calls. The request's `limit` is the sink's job. */
PwTransfer *pw_net_stream(PwNet *net, const PwRequest *request, PwLoad load, const PwSink *sink,
                          void *data);
/* Every later call goes to another sink. */
void pw_transfer_hand_over(PwTransfer *transfer, const PwSink *sink, void *data);
/* For `done`: the status of the last reply, or 0; and whether any credentials were sent. */
long pw_transfer_status(const PwTransfer *transfer);
bool pw_transfer_has_login(const PwTransfer *transfer);
/* The sink gets no further call, not even `done`. */
void pw_transfer_cancel(PwTransfer *transfer);

/* Moves the transfers on. Waits for the network or pw_net_wake(), at most a tenth of a second. */
void pw_net_step(PwNet *net);
void pw_net_wake(PwNet *net);
/* Whether a connection is free and nothing waits for it. */
bool pw_net_has_room(const PwNet *net);
