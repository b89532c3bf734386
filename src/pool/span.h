/* A stretch of a download that is still missing, and the bytes of it that wait to be written. */
#pragma once

#include "pool/download.h"

typedef struct {
    PwPool *pool;
    PwDownloadOrder order;
    GQueue spans; /* PwSpan, by position */
    gint64 size;  /* -1 until known */
    gint64 limit; /* on a body of unknown size */
    char *validator;
    bool has_bytes, is_multipart, has_wrong_size;
    bool was_refused; /* the last transfer that ended */
    bool may_resume, may_split;
    bool is_receiving; /* and so in the pool's list, by `link` */
    GList link;
} PwDownload;

typedef struct {
    PwDownload *download;
    gint64 position;      /* of the next byte to come */
    gint64 end;           /* or -1 */
    PwTransfer *transfer; /* NULL while it waits for a connection */
    bool is_shortened;    /* another span has taken the end of what its reply brings */

    char *buffer; /* the `filled` bytes before `position` */
    size_t filled, capacity;
    gint64 buffered_at;

    gint64 replied_at, replied_position; /* for its speed; 0 before a reply */
} PwSpan;

/* Puts a new span after `before`, or last if that is NULL. */
PwSpan *pw_span_add(PwDownload *download, const PwSpan *before, gint64 position, gint64 end);
/* Cancels its transfer, drops its buffer and frees it. */
void pw_span_remove(PwSpan *span);
void pw_span_append(PwSpan *span, const char *bytes, size_t size);
void pw_span_flush(PwSpan *span);
/* In seconds, at its speed so far. 0 if that cannot be told yet. */
double pw_span_time_left(const PwSpan *span, gint64 now);
/* Gives the later half to a new span. NULL if there is too little left. */
PwSpan *pw_span_split(PwSpan *span);
/* Queues its transfer. */
void pw_span_start(PwSpan *span);
