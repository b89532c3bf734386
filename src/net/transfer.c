#include "net/internal.h"

#define MOST_REDIRECTS 10

const PwUrl *pw_transfer_url(const PwTransfer *transfer)
{
    return transfer->redirect ?: transfer->first_url;
}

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
        .accept = g_strdup(request->accept),
        .etag = g_strdup(request->etag),
        .last_modified = g_strdup(request->last_modified),
        .first_url = pw_url_parse(request->url),
        .link.data = transfer,
    };
    net->unfinished++;
    if (!transfer->first_url)
        pw_fail(&transfer->error, PW_ERROR_FAILED, "the link is no valid http or https URL");
    else if (net->offline)
        pw_fail(&transfer->error, PW_ERROR_FAILED, "%s is not cached, and this run is --offline",
                transfer->first_url->text);
    if (transfer->error) {
        pw_transfer_end(transfer, NULL);
        return transfer;
    }
    transfer->host = pw_net_host(net, transfer->first_url->origin);
    g_queue_push_tail_link(&transfer->host->fresh, &transfer->link);
    return transfer;
}

void pw_transfer_hand_over(PwTransfer *transfer, const PwSink *sink, void *data)
{
    transfer->sink = sink;
    transfer->data = data;
}

void pw_transfer_cancel(PwTransfer *transfer)
{
    transfer->sink = NULL;
}

static void set_failed_host(PwTransfer *transfer, PwHost *host)
{
    if (transfer->failed_host)
        transfer->failed_host->retrying--;
    transfer->failed_host = host;
    if (host)
        host->retrying++;
}

void pw_transfer_deliver(PwTransfer *transfer)
{
    transfer->net->unfinished--;
    set_failed_host(transfer, NULL);
    if (transfer->sink)
        transfer->sink->done(transfer->error, transfer->data);
    g_clear_error(&transfer->error);
    g_clear_pointer(&transfer->first_url, pw_url_free);
    g_clear_pointer(&transfer->redirect, pw_url_free);
    g_free(transfer->accept);
    g_free(transfer->etag);
    g_free(transfer->last_modified);
    g_free(transfer);
}

/* Takes `redirect`. NULL goes back to the first URL. */
static void aim(PwTransfer *transfer, PwUrl *redirect)
{
    g_clear_pointer(&transfer->redirect, pw_url_free);
    transfer->redirect = redirect;
    transfer->redirects = redirect ? transfer->redirects + 1 : 0;
    transfer->host = pw_net_host(transfer->net, pw_transfer_url(transfer)->origin);
}

static void go_again(PwTransfer *transfer)
{
    g_queue_push_tail_link(&transfer->host->due, &transfer->link);
}

/* Messages give the first URL alone: where a redirect leads often holds a signed token. */
static void give_up(PwTransfer *transfer, PwErrorCode code, const char *reason)
{
    pw_fail(&transfer->error, code, "%s: %s", transfer->first_url->text, reason);
    pw_transfer_end(transfer, NULL);
}

static void follow(PwTransfer *transfer, const char *location)
{
    g_autoptr(PwUrl) url = pw_url_parse(location);
    if (!url) {
        give_up(transfer, PW_ERROR_FAILED, "refused a redirect to what is no http or https URL");
    } else if (transfer->redirects == MOST_REDIRECTS) {
        give_up(transfer, PW_ERROR_FAILED,
                "more redirects than the limit of " G_STRINGIFY(MOST_REDIRECTS));
    } else {
        aim(transfer, g_steal_pointer(&url));
        go_again(transfer);
    }
}

static void rest(PwTransfer *transfer, const PwOutcome *outcome, double delay)
{
    PwNet *net = transfer->net;
    PwHost *host = transfer->host;
    transfer->due_at = g_get_monotonic_time() + (gint64)(delay * G_USEC_PER_SEC);
    /* When a host fails every request, one of them speaks for all. */
    if (!outcome->is_hosts_fault || transfer->share.is_first)
        pw_events_note(net->events, "%s: %s; retrying in %.1f s", transfer->first_url->text,
                       outcome->reason, delay);
    set_failed_host(transfer, host);
    /* A signed redirect may expire, so the next try asks for a new one. */
    aim(transfer, NULL);
    g_queue_push_tail_link(&net->resting, &transfer->link);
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

static void blame_host(PwTransfer *transfer, const PwOutcome *outcome, bool is_final)
{
    PwHost *host = transfer->host;
    const PwFailure *failure = &outcome->failure;
    if (pw_host_note_failure(host, &transfer->share, failure, is_final) && !host->down)
        host->down = unreachable(host, outcome);
    if (host->down)
        transfer->error = g_error_copy(host->down);
    else if (is_final && !host->has_answered)
        transfer->error = unreachable(host, outcome);
    else if (failure->retry_after > 0)
        host->not_before =
            MAX(host->not_before, g_get_monotonic_time() + failure->retry_after * G_USEC_PER_SEC);
}

static void retry_or_give_up(PwTransfer *transfer, PwOutcome *outcome)
{
    const PwAttempt *attempt = transfer->attempt;
    if (transfer->sink->range && attempt->state == PW_ATTEMPT_RECEIVING &&
        attempt->position > transfer->furthest) {
        transfer->furthest = attempt->position;
        transfer->failures = 0;
    }
    outcome->failure.count = ++transfer->failures;
    double delay =
        pw_retry_delay(&outcome->failure, transfer->net->config->retries, g_random_double());
    if (outcome->is_hosts_fault)
        blame_host(transfer, outcome, delay < 0);
    if (transfer->error)
        pw_transfer_end(transfer, NULL);
    else if (delay >= 0)
        rest(transfer, outcome, delay);
    else
        give_up(transfer,
                outcome->failure.fault == PW_FAULT_NOT_FOUND ? PW_ERROR_NOT_FOUND : PW_ERROR_FAILED,
                outcome->reason);
}

void pw_transfer_conclude(PwTransfer *transfer, CURLcode result)
{
    PwOutcome outcome = pw_attempt_outcome(transfer, result);
    if (!outcome.is_hosts_fault)
        pw_host_note_answer(transfer->host);
    if (transfer->attempt->state == PW_ATTEMPT_BAD_RANGE) {
        transfer->without_range = true;
        go_again(transfer);
    } else if (outcome.location) {
        follow(transfer, outcome.location);
    } else if (outcome.failure.fault != PW_FAULT_NONE) {
        retry_or_give_up(transfer, &outcome);
    } else {
        pw_transfer_end(transfer, NULL);
    }
    g_free(outcome.reason);
}
