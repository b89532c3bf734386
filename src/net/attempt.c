#include "net/internal.h"

/* Reading an error's body keeps the connection, which is worth only so much. */
#define MOST_DISCARDED (256 * 1024)

long pw_attempt_number(const PwAttempt *attempt, CURLINFO info)
{
    long value = 0;
    curl_easy_getinfo(attempt->easy, info, &value);
    return value;
}

gint64 pw_attempt_offset(const PwAttempt *attempt, CURLINFO info)
{
    curl_off_t value = 0;
    curl_easy_getinfo(attempt->easy, info, &value);
    return value;
}

static void enter(PwTransfer *transfer, PwAttemptState state)
{
    transfer->attempt->state = state;
    transfer->attempt->last_active_at = transfer->net->stall_clock;
}

static int on_socket(void *data, curl_socket_t socket G_GNUC_UNUSED,
                     curlsocktype purpose G_GNUC_UNUSED)
{
    enter(data, PW_ATTEMPT_CONNECTING);
    return CURL_SOCKOPT_OK;
}

static int on_connected(void *data, char *remote G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                        int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    enter(data, PW_ATTEMPT_SENT);
    return CURL_PREREQFUNC_OK;
}

static size_t on_header(char *line, size_t one G_GNUC_UNUSED, size_t size, void *data)
{
    PwTransfer *transfer = data;
    transfer->attempt->last_active_at = transfer->net->stall_clock;
    pw_headers_read_line(&transfer->attempt->headers, line, size);
    return size;
}

static PwAttemptState offer_head(PwTransfer *transfer, long status)
{
    PwAttempt *attempt = transfer->attempt;
    const PwHeaders *headers = &attempt->headers;
    PwHead head = {
        .is_partial = status == 206,
        .not_modified = status == 304,
        .accepts_ranges = status == 206 || g_strcmp0(headers->accept_ranges, "bytes") == 0,
        .is_gzipped =
            transfer->without_decoding && strcasestr(headers->content_encoding ?: "", "gzip"),
        .total = pw_attempt_offset(attempt, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T),
        .url = transfer->url->shown,
        .content_type = headers->content_type,
        .etag = headers->etag,
        .last_modified = headers->last_modified,
        .validator = pw_headers_validator(headers),
    };
    if (head.is_partial &&
        (!pw_headers_range(headers, &head.start, &head.total) || head.start != attempt->position))
        return PW_ATTEMPT_BAD_RANGE;
    attempt->position = head.start;
    pw_host_note_success(transfer->host);
    return transfer->sink && transfer->sink->head(&head, transfer->data, &transfer->error)
               ? PW_ATTEMPT_RECEIVING
               : PW_ATTEMPT_DECLINED;
}

PwFault pw_attempt_fault(const PwTransfer *transfer, long status)
{
    bool is_unasked = (status == 206 && !transfer->attempt->is_ranged) ||
                      (status == 304 && !transfer->etag && !transfer->last_modified);
    return is_unasked ? PW_FAULT_REFUSED : pw_fault_of_status(status);
}

/* Gateways that allow no ranges say so in many ways. The whole file may still be had. */
static bool refuses_range(long status)
{
    return status == 400 || status == 403 || status == 405 || status == 416 || status == 501;
}

void pw_attempt_read_head(PwTransfer *transfer)
{
    PwAttempt *attempt = transfer->attempt;
    long status = transfer->status = pw_attempt_number(attempt, CURLINFO_RESPONSE_CODE);
    if (transfer->load == PW_LOAD_LIGHT)
        transfer->host->multiplexes =
            pw_attempt_number(attempt, CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0;
    if (attempt->is_ranged && refuses_range(status))
        attempt->state = PW_ATTEMPT_BAD_RANGE;
    else if (pw_attempt_fault(transfer, status) != PW_FAULT_NONE)
        attempt->state = PW_ATTEMPT_DISCARDING;
    else
        attempt->state = offer_head(transfer, status);
}

static size_t on_body(char *bytes, size_t one G_GNUC_UNUSED, size_t size, void *data)
{
    PwTransfer *transfer = data;
    PwAttempt *attempt = transfer->attempt;
    gint64 wire_bytes = pw_attempt_offset(attempt, CURLINFO_SIZE_DOWNLOAD_T);
    pw_throttle_spend(&transfer->net->throttle, wire_bytes - attempt->wire_bytes);
    attempt->wire_bytes = wire_bytes;
    attempt->last_active_at = transfer->host->last_active_at = transfer->net->stall_clock;
    if (attempt->state == PW_ATTEMPT_SENT)
        pw_attempt_read_head(transfer);
    if (attempt->state == PW_ATTEMPT_DISCARDING)
        return wire_bytes <= MOST_DISCARDED ? size : 0;
    if (attempt->state != PW_ATTEMPT_RECEIVING)
        return 0;
    pw_host_note_answer(transfer->host);
    attempt->position += (gint64)size;
    if (transfer->sink && transfer->sink->body(bytes, size, transfer->data, &transfer->error))
        return size;
    attempt->state = PW_ATTEMPT_DECLINED;
    return 0;
}

static void set_callbacks(CURL *easy, PwTransfer *transfer)
{
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->attempt->curl_error);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

void pw_attempt_prepare(PwTransfer *transfer, bool shares_connection)
{
    PwAttempt *attempt = transfer->attempt = g_new0(PwAttempt, 1);
    attempt->easy = curl_easy_init();
    attempt->shares_connection = shares_connection;
    attempt->concurrency = transfer->host->running;
    transfer->status = 0;
    set_callbacks(attempt->easy, transfer);
    pw_request_set_options(transfer);
}

bool pw_attempt_is_stalled(const PwTransfer *transfer)
{
    const PwAttempt *attempt = transfer->attempt;
    /* A stream that waits its turn on a busy connection is not stalled. */
    bool takes_turns = attempt->shares_connection && transfer->host->multiplexes;
    gint64 last_active_at =
        MAX(attempt->last_active_at, takes_turns ? transfer->host->last_active_at : 0);
    return attempt->state != PW_ATTEMPT_QUEUED &&
           transfer->net->stall_clock - last_active_at >
               (gint64)transfer->net->config->timeout * G_USEC_PER_SEC;
}

void pw_attempt_free(PwNet *net, PwAttempt *attempt)
{
    curl_multi_remove_handle(net->multi, attempt->easy);
    curl_easy_cleanup(attempt->easy);
    curl_slist_free_all(attempt->request_headers);
    pw_headers_clear(&attempt->headers);
    g_free(attempt);
}
