/* Shares the running downloads out among the connections. */
#include "pool/span.h"

/* Seconds. A span that ends sooner is not worth a new connection, so a fast link splits nothing. */
#define LEAST_TIME_TO_SPLIT 0.75
/* How long bytes may wait in memory, where a kill would lose them. */
#define LONGEST_BUFFERING (200 * G_TIME_SPAN_MILLISECOND)

/* Returns the bytes that the download has. */
static gint64 flush_slow_spans(const PwDownload *download, gint64 now)
{
    gint64 missing = 0, position = 0;
    for (const GList *link = download->spans.head; link; link = link->next) {
        PwSpan *span = link->data;
        if (now - span->buffered_at > LONGEST_BUFFERING)
            pw_span_flush(span);
        missing += span->end - span->position;
        position = span->position;
    }
    return download->size < 0 ? position : download->size - missing;
}

/* A span without a connection, else the later half of the one that would end last; or NULL. */
static PwSpan *find_work(const PwPool *pool, gint64 now)
{
    PwSpan *slowest = NULL;
    double longest = LEAST_TIME_TO_SPLIT;
    for (const GList *item = pool->receiving.head; item; item = item->next) {
        const PwDownload *download = item->data;
        for (GList *link = download->spans.head; link && download->may_split; link = link->next) {
            PwSpan *span = link->data;
            if (!span->transfer)
                return span;
            double time_left = pw_span_time_left(span, now);
            if (time_left > longest) {
                longest = time_left;
                slowest = span;
            }
        }
    }
    return slowest ? pw_span_split(slowest) : NULL;
}

gint64 pw_downloads_poll(PwPool *pool)
{
    gint64 now = g_get_monotonic_time(), received = 0;
    for (const GList *item = pool->receiving.head; item; item = item->next)
        received += flush_slow_spans(item->data, now);
    /* Under `rate_limit`, more connections would bring no more bytes. */
    if (pool->receiving.head && pool->config->net.rate_limit == 0 && pw_net_has_room(pool->net)) {
        PwSpan *span = find_work(pool, now);
        if (span)
            pw_span_start(span);
    }
    return received;
}
