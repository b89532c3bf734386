#include "net/internal.h"

#include "model/url_hosts.h"

#define MOST_REDIRECTS 10

void pw_transfer_end(PwTransfer *transfer, const GError *error)
{
    if (error && !transfer->error)
        transfer->error = g_error_copy(error);
    g_queue_push_tail_link(&transfer->net->ended, &transfer->link);
}

PwTransfer *pw_net_stream(PwNet *net, const PwRequest *request, PwLoad load, const PwSink *sink,
                          void *data)
{
    PwTransfer *transfer = g_new(PwTransfer, 1);
    *transfer = (PwTransfer){
        .net = net,
        .sink = sink,
        .data = data,
        .load = load,
        .upstream = request->upstream,
        .has_hash = request->has_hash,
        .freshness = request->freshness,
        .accept = g_strdup(request->accept),
        .etag = g_strdup(request->etag),
        .last_modified = g_strdup(request->last_modified),
        .first_url = pw_url_parse(request->url),
        .link.data = transfer,
    };
    transfer->url = transfer->first_url;
    net->unfinished++;
    if (!transfer->first_url)
        pw_fail(&transfer->error, PW_ERROR_FAILED, "the link is no valid http or https URL");
    else if (net->offline)
        pw_fail(&transfer->error, PW_ERROR_FAILED, "%s is not cached, and this run is --offline",
                transfer->first_url->shown);
    if (transfer->error) {
        pw_transfer_end(transfer, NULL);
        return transfer;
    }
    transfer->host = pw_host_find(net->hosts, transfer->first_url->origin);
    transfer->retry_at = g_get_monotonic_time() + (gint64)(request->delay * G_USEC_PER_SEC);
    g_queue_push_tail_link(request->delay > 0 ? &net->backing_off : &transfer->host->first_tries,
                           &transfer->link);
    return transfer;
}

void pw_transfer_hand_over(PwTransfer *transfer, const PwSink *sink, void *data)
{
    transfer->sink = sink;
    transfer->data = data;
}

long pw_transfer_status(const PwTransfer *transfer)
{
    return transfer->status;
}

bool pw_transfer_has_login(const PwTransfer *transfer)
{
    return transfer->has_login;
}

void pw_transfer_cancel(PwTransfer *transfer)
{
    transfer->sink = NULL;
}

static void set_retrying_host(PwTransfer *transfer, PwHost *host)
{
    if (transfer->retrying_host)
        transfer->retrying_host->retrying--;
    transfer->retrying_host = host;
    if (host)
        host->retrying++;
}

void pw_transfer_deliver(PwTransfer *transfer)
{
    transfer->net->unfinished--;
    set_retrying_host(transfer, NULL);
    if (transfer->sink)
        transfer->sink->done(transfer->error, transfer->data);
    g_clear_error(&transfer->error);
    if (transfer->redirects > 0)
        pw_url_free(transfer->url);
    g_clear_pointer(&transfer->first_url, pw_url_free);
    g_free(transfer->accept);
    g_free(transfer->etag);
    g_free(transfer->last_modified);
    g_free(transfer);
}

/* Takes `redirect`. NULL goes back to the first URL. */
static void set_hop(PwTransfer *transfer, PwUrl *redirect)
{
    if (transfer->redirects > 0)
        pw_url_free(transfer->url);
    transfer->url = redirect ?: transfer->first_url;
    transfer->redirects = redirect ? transfer->redirects + 1 : 0;
    transfer->host = pw_host_find(transfer->net->hosts, transfer->url->origin);
}

static void requeue(PwTransfer *transfer)
{
    g_queue_push_tail_link(&transfer->host->further_tries, &transfer->link);
}

/* Messages give the first URL alone: where a redirect leads often holds a signed token. */
static void give_up(PwTransfer *transfer, PwErrorCode code, const char *reason)
{
    pw_fail(&transfer->error, code, "%s: %s", transfer->first_url->shown, reason);
    pw_transfer_end(transfer, NULL);
}

/* What a pin or a lock names stays within url_hosts. Returns the reason to refuse, or NULL. */
static char *find_unlisted_host(const PwTransfer *transfer, const PwUrl *url)
{
    const PwConfig *mirror = transfer->net->mirror;
    if (!url || transfer->upstream != &mirror->url_source)
        return NULL;
    g_autoptr(GUri) origin = pw_url_hosts_parse(url->origin);
    return origin && pw_url_hosts_allow(mirror, origin)
               ? NULL
               : g_strdup_printf("refused a redirect to %s; to follow it, add that host to "
                                 "url_hosts in [mirror]",
                                 strstr(url->origin, "//") + 2);
}

static void follow(PwTransfer *transfer, const char *location)
{
    g_autoptr(PwUrl) url = pw_url_parse(location);
    g_autofree char *unlisted = find_unlisted_host(transfer, url);
    if (unlisted) {
        give_up(transfer, PW_ERROR_FAILED, unlisted);
    } else if (!url) {
        give_up(transfer, PW_ERROR_FAILED, "refused a redirect to what is no http or https URL");
    } else if (transfer->url->is_https && !url->is_https && !transfer->has_hash) {
        give_up(transfer, PW_ERROR_FAILED,
                "refused a redirect from https to http, since no hash would show what was changed "
                "on the way; if a proxy ends TLS for the upstream, it must pass on the scheme");
    } else if (transfer->redirects == MOST_REDIRECTS) {
        give_up(transfer, PW_ERROR_FAILED,
                "more redirects than the limit of " G_STRINGIFY(MOST_REDIRECTS));
    } else {
        set_hop(transfer, g_steal_pointer(&url));
        requeue(transfer);
    }
}

static void back_off(PwTransfer *transfer, const PwOutcome *outcome, double delay)
{
    PwNet *net = transfer->net;
    PwHost *host = transfer->host;
    transfer->retry_at = g_get_monotonic_time() + (gint64)(delay * G_USEC_PER_SEC);
    /* When a host fails every request, one of them speaks for all. */
    if (!outcome->is_hosts_fault || transfer->in_outage.is_first)
        pw_events_note(net->events, "%s: %s; retrying in %.1f s", transfer->first_url->shown,
                       outcome->reason, delay);
    set_retrying_host(transfer, host);
    /* A signed redirect may expire, so the next try asks for a new one. */
    set_hop(transfer, NULL);
    g_queue_push_tail_link(&net->backing_off, &transfer->link);
}

static GError *unreachable(const PwHost *host, const PwOutcome *outcome)
{
    GError *error = NULL;
    if (outcome->failure.retry_after > PW_RETRY_AFTER_LIMIT)
        pw_fail(&error, PW_ERROR_UNREACHABLE,
                "cannot reach %s: %s; its Retry-After of %" G_GINT64_FORMAT
                " s is past the limit of %d s",
                host->origin, outcome->reason, outcome->failure.retry_after, PW_RETRY_AFTER_LIMIT);
    else
        pw_fail(&error, PW_ERROR_UNREACHABLE, "cannot reach %s: %s", host->origin, outcome->reason);
    return error;
}

static void count_against_host(PwTransfer *transfer, const PwOutcome *outcome, bool is_final)
{
    PwHost *host = transfer->host;
    const PwFailure *failure = &outcome->failure;
    if (pw_host_note_failure(host, &transfer->in_outage, failure, is_final) && !host->down)
        host->down = unreachable(host, outcome);
    if (host->down)
        transfer->error = g_error_copy(host->down);
    else if (is_final && !host->has_answered)
        transfer->error = unreachable(host, outcome);
    else if (failure->retry_after > 0)
        host->not_before =
            MAX(host->not_before, g_get_monotonic_time() + failure->retry_after * G_USEC_PER_SEC);
}

/* A request that got further has all its retries again. So has one that a rate limit turned away
 * while others got through: a 429, or the 503 that nginx and S3 send to many requests at once. */
static void note_progress(PwTransfer *transfer)
{
    const PwAttempt *attempt = transfer->attempt;
    const PwHost *host = transfer->host;
    bool got_further = transfer->sink->range && attempt->state == PW_ATTEMPT_RECEIVING &&
                       attempt->position > transfer->furthest;
    bool is_limited = transfer->status == 429 || (transfer->status == 503 && host->retrying > 1);
    if (got_further)
        transfer->furthest = attempt->position;
    if (got_further || (is_limited && host->successes != transfer->successes))
        transfer->failures = 0;
    transfer->successes = host->successes;
}

static void retry_or_give_up(PwTransfer *transfer, PwOutcome *outcome)
{
    note_progress(transfer);
    if (transfer->status == 429)
        pw_host_slow_down(transfer->host, transfer->attempt->concurrency);
    outcome->failure.count = ++transfer->failures;
    double delay =
        pw_retry_delay(&outcome->failure, transfer->net->config->retries, g_random_double());
    if (outcome->is_hosts_fault)
        count_against_host(transfer, outcome, delay < 0);
    if (transfer->error)
        pw_transfer_end(transfer, NULL);
    else if (delay >= 0)
        back_off(transfer, outcome, delay);
    else
        give_up(transfer,
                outcome->failure.fault == PW_FAULT_NOT_FOUND ? PW_ERROR_NOT_FOUND : PW_ERROR_FAILED,
                outcome->reason);
}

void pw_transfer_conclude(PwTransfer *transfer, CURLcode result)
{
    /* libcurl refuses a Content-Encoding that it does not know, where pip and uv ignore it. */
    if (result == CURLE_BAD_CONTENT_ENCODING && !transfer->without_decoding) {
        transfer->without_decoding = true;
        requeue(transfer);
        return;
    }
    PwOutcome outcome = pw_attempt_outcome(transfer, result);
    if (!outcome.is_hosts_fault)
        pw_host_note_answer(transfer->host);
    if (transfer->attempt->state == PW_ATTEMPT_BAD_RANGE) {
        transfer->without_range = true;
        requeue(transfer);
    } else if (outcome.location) {
        follow(transfer, outcome.location);
    } else if (outcome.failure.fault != PW_FAULT_NONE) {
        retry_or_give_up(transfer, &outcome);
    } else {
        pw_transfer_end(transfer, NULL);
    }
    g_free(outcome.reason);
}
