#include "net/internal.h"

/* libcurl quotes a proxy's URL when it dislikes it, and that may hold a password. */
static const char *curl_reason(const PwAttempt *attempt, CURLcode result)
{
    const char *detail = attempt->curl_error;
    return *detail && !strchr(detail, '@') ? detail : curl_easy_strerror(result);
}

static PwOutcome fault(PwFault kind, bool is_hosts_fault, char *reason)
{
    return (PwOutcome){.failure.fault = kind, .is_hosts_fault = is_hosts_fault, .reason = reason};
}

static PwOutcome judge_connection(const PwAttempt *attempt, CURLcode result)
{
    const char *reason = curl_reason(attempt, result);
    long tunnel = pw_attempt_number(attempt, CURLINFO_HTTP_CONNECTCODE);
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        return fault(PW_FAULT_BLOCKED, true,
                     g_strdup_printf("its TLS certificate cannot be verified (%s); `ca_bundle` "
                                     "names the authorities to trust",
                                     reason));
    if (result == CURLE_SSL_CERTPROBLEM)
        return fault(
            PW_FAULT_BLOCKED, true,
            g_strdup_printf("`client_cert` cannot be used (%s); it needs a PEM certificate, "
                            "with an unencrypted key in it or in `client_key`",
                            reason));
    if (tunnel >= 300)
        return fault(tunnel >= 500 ? PW_FAULT_NO_CONNECTION : PW_FAULT_BLOCKED, true,
                     g_strdup_printf("the proxy answers HTTP %ld; check `proxy`", tunnel));
    return fault(PW_FAULT_NO_CONNECTION, true, g_strdup(reason));
}

/* Servers that miss a client certificate often just hang up, and nginx answers 400. */
static const char *certificate_hint(const PwTransfer *transfer)
{
    bool may_be_cause = transfer->url->is_https && !transfer->net->route.client_cert &&
                        transfer->host->successes == 0;
    return may_be_cause ? "; if it wants a client certificate, set `client_cert`" : "";
}

static const char *status_meaning(const PwTransfer *transfer, long status)
{
    if ((status == 400 || status == 403) && strchr(transfer->url->text, '?'))
        return "access denied; if the link is signed, its signature is wrong or has expired";
    if ((status == 401 || status == 403) && transfer->has_login)
        return "access denied; check the credentials in the upstream's URL or in `netrc`";
    if (status == 401 || status == 403)
        return "access denied, and no credentials were sent; if this host needs some, put them in "
               "the upstream's URL, or name a file in `netrc`";
    if (status == 407)
        return "the proxy wants credentials; put them in `proxy`";
    if (status == 404 || status == 410)
        return "not found";
    if (status == 429)
        return "too many requests";
    return status >= 500 ? "server error" : "unexpected status";
}

static PwOutcome judge_status(const PwTransfer *transfer)
{
    const PwAttempt *attempt = transfer->attempt;
    long status = pw_attempt_number(attempt, CURLINFO_RESPONSE_CODE);
    PwFault kind = pw_attempt_fault(transfer, status);
    PwOutcome outcome =
        fault(kind, kind == PW_FAULT_BUSY,
              g_strdup_printf("HTTP %ld, %s%s", status, status_meaning(transfer, status),
                              status == 400 ? certificate_hint(transfer) : ""));
    if (kind == PW_FAULT_BUSY)
        outcome.failure.retry_after = MAX(pw_attempt_offset(attempt, CURLINFO_RETRY_AFTER), 0);
    if (status / 100 == 3)
        curl_easy_getinfo(attempt->easy, CURLINFO_REDIRECT_URL, &outcome.location);
    return outcome;
}

static PwOutcome judge_body(const PwTransfer *transfer, CURLcode result)
{
    const PwSink *sink = transfer->sink;
    if (result == CURLE_OK && !(sink->wants_more && sink->wants_more(transfer->data)))
        return (PwOutcome){0};
    return fault(PW_FAULT_CUT, false,
                 g_strdup_printf("cut short at byte %" G_GINT64_FORMAT " (%s)",
                                 transfer->attempt->position,
                                 result == CURLE_OK ? "the reply ended early"
                                                    : curl_reason(transfer->attempt, result)));
}

static PwOutcome judge_stall(const PwTransfer *transfer)
{
    const PwAttempt *attempt = transfer->attempt;
    bool has_begun = attempt->state == PW_ATTEMPT_RECEIVING;
    /* A shared connection would outlive this try, and the next would stall on it too. */
    curl_easy_setopt(attempt->easy, CURLOPT_FORBID_REUSE, 1L);
    return fault(PW_FAULT_STALLED, !has_begun,
                 g_strdup_printf("%s: nothing came within the `timeout` of %u s",
                                 has_begun ? "cut short by a stall" : "stalled",
                                 transfer->net->config->timeout));
}

/* In TLS 1.3 the server's alert comes after the handshake, so only its text tells it from a cut. */
static bool rejects_our_certificate(const PwAttempt *attempt)
{
    const char *alert = strstr(attempt->curl_error, " alert ");
    return alert && (strstr(alert, "certificate") || strstr(alert, "unknown ca"));
}

PwOutcome pw_attempt_outcome(PwTransfer *transfer, CURLcode result)
{
    PwAttempt *attempt = transfer->attempt;
    if (attempt->state == PW_ATTEMPT_SENT &&
        pw_attempt_number(attempt, CURLINFO_RESPONSE_CODE) >= 200)
        pw_attempt_read_head(transfer);
    if (attempt->state == PW_ATTEMPT_DISCARDING)
        return judge_status(transfer);
    if (attempt->state == PW_ATTEMPT_BAD_RANGE || attempt->state == PW_ATTEMPT_DECLINED)
        return (PwOutcome){0};
    if (result == CURLE_OPERATION_TIMEDOUT)
        return judge_stall(transfer);
    if (attempt->state == PW_ATTEMPT_RECEIVING)
        return judge_body(transfer, result);
    if (rejects_our_certificate(attempt))
        return fault(PW_FAULT_BLOCKED, true,
                     g_strdup_printf("it wants a client certificate that it trusts (%s); check "
                                     "`client_cert`",
                                     curl_reason(attempt, result)));
    if (attempt->state == PW_ATTEMPT_SENT)
        return fault(PW_FAULT_CUT, true,
                     g_strdup_printf("cut short before a reply (%s)%s",
                                     curl_reason(attempt, result), certificate_hint(transfer)));
    return judge_connection(attempt, result);
}
