#include "pool/span.h"

/* A speed means little sooner than this after the reply began. */
#define SHORTEST_MEASURE (200 * G_TIME_SPAN_MILLISECOND)
/* What a waiting write counts as at least, so that many tiny ones cannot pile up either. */
#define LEAST_TASK_MEMORY ((size_t)32 * 1024)

typedef struct {
    PwPart *part;
    char *bytes;
    size_t size;
    gint64 offset, whole;
} Write;

PwSpan *pw_span_add(PwDownload *download, const PwSpan *before, gint64 position, gint64 end)
{
    PwSpan *span = g_new(PwSpan, 1);
    *span = (PwSpan){.download = download, .position = position, .end = end};
    GQueue *spans = &download->spans;
    g_queue_insert_after(spans, before ? g_queue_find(spans, before) : spans->tail, span);
    return span;
}

void pw_span_remove(PwSpan *span)
{
    if (span->transfer)
        pw_transfer_cancel(span->transfer);
    g_queue_remove(&span->download->spans, span);
    g_free(span->buffer);
    g_free(span);
}

static void run_write(void *data)
{
    g_autofree Write *write = data;
    pw_part_write(write->part, write->offset, write->bytes, write->size, write->whole);
    g_free(write->bytes);
}

void pw_span_flush(PwSpan *span)
{
    if (!span->buffer)
        return;
    PwDownload *download = span->download;
    const PwSpan *first = g_queue_peek_head(&download->spans);
    Write *write = g_new(Write, 1);
    *write = (Write){download->order.part, g_steal_pointer(&span->buffer), span->filled,
                     .offset = span->position - (gint64)span->filled};
    pw_flusher_note_write(download->pool->flusher, write->part->path, write->size);
    span->filled = 0;
    write->whole = first->position - (gint64)first->filled;
    pw_workers_submit(download->pool->workers,
                      (PwTask){run_write, NULL, write, download->order.lane,
                               MAX(span->capacity, LEAST_TASK_MEMORY)});
}

void pw_span_append(PwSpan *span, const char *bytes, size_t size)
{
    while (size > 0) {
        if (!span->buffer) {
            gint64 room = PW_BLOCK_SIZE - span->position % PW_BLOCK_SIZE;
            span->capacity = (size_t)(span->end < 0 ? room : MIN(room, span->end - span->position));
            span->buffer = g_malloc(span->capacity);
            span->buffered_at = g_get_monotonic_time();
        }
        size_t taken = MIN(size, span->capacity - span->filled);
        memcpy(span->buffer + span->filled, bytes, taken);
        span->filled += taken;
        span->position += (gint64)taken;
        bytes += taken;
        size -= taken;
        if (span->filled == span->capacity)
            pw_span_flush(span);
    }
}

double pw_span_time_left(const PwSpan *span, gint64 now)
{
    gint64 elapsed = now - span->replied_at, received = span->position - span->replied_position;
    if (span->replied_at == 0 || elapsed < SHORTEST_MEASURE || received <= 0)
        return 0;
    return (double)(span->end - span->position) / (double)received * (double)elapsed /
           G_USEC_PER_SEC;
}

PwSpan *pw_span_split(PwSpan *span)
{
    if (span->end - span->position < 4 * PW_BLOCK_SIZE)
        return NULL;
    gint64 middle =
        (span->position + span->end + PW_BLOCK_SIZE) / 2 / PW_BLOCK_SIZE * PW_BLOCK_SIZE;
    PwSpan *later = pw_span_add(span->download, span, middle, span->end);
    span->end = middle;
    span->is_shortened = true;
    return later;
}
