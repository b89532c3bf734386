#include "base/text.h"
#include "net/retry.h"
#include "pool/span.h"

typedef struct {
    PwPart *part;
    char *validator;
} Restart;

bool pw_download_fail_size(GError **error, gint64 stated, bool is_larger)
{
    return pw_fail(error, PW_ERROR_FAILED,
                   "its size is %s %" G_GINT64_FORMAT " bytes that upstream states, so its sha256 "
                   "cannot be trusted; it was not published",
                   is_larger ? "past the limit of the" : "less than the", stated);
}

static void run_restart(void *data)
{
    g_autofree Restart *restart = data;
    pw_part_restart(restart->part, restart->validator);
    g_free(restart->validator);
}

/* Makes `span` the only one, for the whole file. */
static void start_from_zero(PwSpan *span, const char *validator)
{
    PwDownload *download = span->download;
    for (GList *link = download->spans.head, *next; link; link = next) {
        next = link->next;
        if (link->data != span)
            pw_span_remove(link->data);
    }
    g_free(span->buffer);
    *span = (PwSpan){.download = download, .end = download->size, .transfer = span->transfer};
    pw_text_set(&download->validator, download->order.has_digest ? NULL : validator);
    if (download->has_bytes || download->validator) {
        Restart *restart = g_new(Restart, 1);
        *restart = (Restart){download->order.part, g_strdup(download->validator)};
        pw_workers_submit(download->pool->workers,
                          (PwTask){run_restart, .data = restart, .lane = download->order.lane});
    }
    download->has_bytes = download->is_multipart = false;
}

static PwRange on_range(void *data)
{
    PwSpan *span = data;
    const PwDownload *download = span->download;
    span->is_shortened = false;
    span->replied_at = 0;
    if (!download->may_resume || (!download->order.has_digest && !download->validator))
        return (PwRange){0, -1, NULL};
    return (PwRange){span->position, span->end == download->size ? -1 : span->end,
                     download->validator};
}

static bool learn_size(PwDownload *download, gint64 size, GError **error)
{
    PwPool *pool = download->pool;
    gint64 stated = download->order.expected->size;
    if (stated >= 0) {
        download->has_wrong_size = size >= 0 && size != stated;
        return !download->has_wrong_size || pw_download_fail_size(error, stated, size > stated);
    }
    gint64 reserved = MAX(download->size, 0), growth = MAX(size, 0) - reserved;
    const PwSpan *last = g_queue_peek_tail(&download->spans);
    if (growth > 0 && !pw_space_take(&pool->space, growth, reserved ? 0 : last->position, error))
        return false;
    pool->progress.bytes_total += growth;
    download->size = size;
    download->limit = pw_space_limit(&pool->space);
    return true;
}

/* Whether a range is of another version of the file than the bytes that we have. */
static bool has_changed(const PwDownload *download, const PwHead *head)
{
    if (download->validator && g_strcmp0(download->validator, head->validator) != 0)
        return true;
    return download->order.expected->size < 0 && download->size >= 0 &&
           head->total != download->size;
}

static bool on_head(const PwHead *head, void *data, GError **error)
{
    PwSpan *span = data;
    PwDownload *download = span->download;
    bool is_piece = head->is_partial && download->has_bytes;
    if (is_piece && has_changed(download, head)) {
        download->may_resume = download->may_split = false;
        start_from_zero(span, NULL);
        return false;
    }
    if (!learn_size(download, head->total, error))
        return false;
    bool ignores_range = !head->is_partial && span->position > 0;
    if (!is_piece)
        start_from_zero(span, head->validator);
    PwSpan *last = g_queue_peek_tail(&download->spans);
    last->end = last->end < 0 ? download->size : last->end;
    download->is_multipart = download->is_multipart || is_piece;
    /* Only a digest can vouch for a file that had holes in it. */
    download->may_split = download->may_split && !ignores_range && head->accepts_ranges &&
                          download->size >= 0 && download->order.has_digest;
    span->replied_at = g_get_monotonic_time();
    span->replied_position = span->position;
    if (!download->is_receiving)
        g_queue_push_tail_link(&download->pool->receiving, &download->link);
    download->is_receiving = true;
    return true;
}

static bool on_body(const char *bytes, size_t size, void *data, GError **error)
{
    PwSpan *span = data;
    PwDownload *download = span->download;
    gint64 room = (span->end < 0 ? download->limit : span->end) - span->position;
    bool overflows = (gint64)size > room;
    download->has_wrong_size =
        download->has_wrong_size || (overflows && span->end == download->size);
    if (download->has_wrong_size && download->size >= 0)
        return pw_download_fail_size(error, download->size, true);
    if (download->has_wrong_size) {
        g_autofree char *limit = pw_text_size(download->limit);
        return pw_fail(error, PW_ERROR_FAILED,
                       "it has no stated size, and runs past the limit of %s that free space sets",
                       limit);
    }
    download->has_bytes = true;
    pw_span_append(span, bytes, overflows ? (size_t)room : size);
    return !overflows && !(span->is_shortened && span->position == span->end) &&
           !download->order.part->has_failed;
}

static bool on_wants_more(void *data)
{
    const PwSpan *span = data;
    return span->position < span->end;
}

static void end_download(PwDownload *download, gint64 size, const GError *error)
{
    for (GList *link = download->spans.head; link; link = link->next)
        pw_span_flush(link->data);
    while (download->spans.head)
        pw_span_remove(g_queue_peek_head(&download->spans));
    PwPool *pool = download->pool;
    if (download->is_receiving)
        g_queue_unlink(&pool->receiving, &download->link);
    pool->waiting--;
    pool->progress.bytes_done += MAX(download->size < 0 ? size : download->size, 0);
    pool->progress.bytes_total += download->size < 0 ? MAX(size, 0) : 0;
    PwDownloadResult result = {size, download->is_multipart, download->has_wrong_size,
                               error && download->was_refused, error};
    download->order.done(&result, download->order.data);
    g_free(download->validator);
    g_free(download);
}

static bool has_transfers(const PwDownload *download)
{
    for (const GList *link = download->spans.head; link; link = link->next)
        if (((const PwSpan *)link->data)->transfer)
            return true;
    return false;
}

/* Stores answer an expired signature with 400, 401, 403 or 410, and a few with 404. */
static bool may_have_expired(const PwLink *link, long status)
{
    return status == 400 || status == 401 || status == 403 || status == 410 ||
           (status == 404 && link->secret_url);
}

static void on_done(const GError *error, void *data)
{
    PwSpan *span = data;
    PwDownload *download = span->download;
    gint64 size = download->size < 0 ? span->position : download->size;
    download->was_refused =
        may_have_expired(download->order.expected, pw_transfer_status(span->transfer));
    span->transfer = NULL;
    pw_span_flush(span);
    if (download->order.part->has_failed ||
        (error && (download->has_wrong_size || !has_transfers(download)))) {
        end_download(download, size, error);
        return;
    }
    /* A server may refuse a second connection. The span then waits for the first to end. */
    if (error)
        download->may_split = false;
    else if (span->replied_at != 0 && span->position >= span->end)
        pw_span_remove(span);
    if (!download->spans.head)
        end_download(download, size, NULL);
    else if (!has_transfers(download))
        pw_span_start(g_queue_peek_head(&download->spans));
}

static const PwSink sink = {on_range, on_head, on_body, on_wants_more, on_done};

void pw_span_start(PwSpan *span)
{
    const PwDownload *download = span->download;
    bool is_small = download->size >= 0 && download->size <= PW_SMALL_FILE_SIZE;
    const PwDownloadOrder *order = &download->order;
    PwRequest request = {.url = pw_link_address(order->expected),
                         .upstream = order->expected->source,
                         .has_hash = order->has_digest};
    if (order->bad_copies > 0) {
        PwFailure failure = {.fault = PW_FAULT_CUT, .count = order->bad_copies};
        request.freshness = PW_FRESHNESS_RELOADED;
        request.delay = pw_retry_delay(&failure, order->bad_copies, g_random_double());
    }
    span->transfer = pw_net_stream(download->pool->net, &request,
                                   is_small ? PW_LOAD_LIGHT : PW_LOAD_BULK, &sink, span);
}

static PwDownload *new_download(PwPool *pool, const PwDownloadOrder *order)
{
    PwDownload *download = g_new(PwDownload, 1);
    *download = (PwDownload){.pool = pool,
                             .order = *order,
                             .size = order->expected->size,
                             .has_bytes = order->has_leftover,
                             .may_resume = true,
                             .may_split = true,
                             .link.data = download};
    pool->waiting++;
    pool->progress.bytes_total += MAX(download->size, 0);
    return download;
}

void pw_download_start(PwPool *pool, const PwDownloadOrder *order)
{
    PwDownload *download = new_download(pool, order);
    if (order->has_leftover && !order->has_digest && pw_filename_is_wheel(order->expected->name))
        download->validator = pw_part_validator(order->part);
    g_autoptr(GArray) gaps = order->has_leftover && (order->has_digest || download->validator)
                                 ? pw_part_gaps(order->part, download->size)
                                 : NULL;
    for (unsigned i = 0; gaps && i < gaps->len; i++)
        pw_span_add(download, NULL, g_array_index(gaps, PwExtent, i).start,
                    g_array_index(gaps, PwExtent, i).end);
    if (!gaps)
        pw_span_add(download, NULL, 0, download->size);
    pw_span_start(g_queue_peek_head(&download->spans));
}

bool pw_download_adopt(PwPool *pool, const PwDownloadOrder *order, PwTransfer *transfer,
                       const PwHead *head, GError **error)
{
    PwSpan *span = pw_span_add(new_download(pool, order), NULL, 0, order->expected->size);
    span->transfer = transfer;
    span->download->may_split = false;
    pw_transfer_hand_over(transfer, &sink, span);
    PwHead whole = *head;
    whole.is_partial = false;
    return on_head(&whole, span, error);
}
