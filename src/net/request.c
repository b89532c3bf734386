#include "net/credentials.h"
#include "net/internal.h"

#define BULK_BUFFER_SIZE (256L * 1024)

static void set_route(CURL *easy, const PwNetConfig *config)
{
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (config->proxy) {
        curl_easy_setopt(easy, CURLOPT_PROXY, config->proxy);
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    }
    if (config->ca_bundle) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, config->ca_bundle);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, config->ca_bundle);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, NULL);
    }
}

static void set_login(CURL *easy, const PwNet *net, const PwUrl *url)
{
    PwLogin login = pw_credentials_for(net->upstreams, url);
    if (login.user)
        curl_easy_setopt(easy, CURLOPT_USERNAME, login.user);
    if (login.password)
        curl_easy_setopt(easy, CURLOPT_PASSWORD, login.password);
    if (login.may_use_netrc && net->config->netrc) {
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, net->config->netrc);
        curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    }
}

static void add_header(PwAttempt *attempt, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    attempt->request_headers = curl_slist_append(attempt->request_headers, line);
}

static void ask_for_range(PwAttempt *attempt, PwRange range)
{
    if (range.start == 0 && range.end < 0)
        return;
    g_autofree char *text = range.end < 0
                                ? g_strdup_printf("bytes=%" G_GINT64_FORMAT "-", range.start)
                                : g_strdup_printf("bytes=%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT,
                                                  range.start, range.end - 1);
    add_header(attempt, "Range", text);
    add_header(attempt, "If-Range", range.validator);
    attempt->is_ranged = true;
    attempt->position = range.start;
}

static void set_headers(PwAttempt *attempt, const PwTransfer *transfer)
{
    add_header(attempt, "User-Agent", PACKAGE_NAME "/" PACKAGE_VERSION);
    add_header(attempt, "Accept", transfer->accept);
    add_header(attempt, "If-None-Match", transfer->etag);
    add_header(attempt, "If-Modified-Since", transfer->last_modified);
    if (transfer->sink->range)
        add_header(attempt, "Accept-Encoding", "identity");
    else
        curl_easy_setopt(attempt->easy, CURLOPT_ACCEPT_ENCODING, "");
    if (transfer->sink->range && !transfer->without_range)
        ask_for_range(attempt, transfer->sink->range(transfer->data));
    curl_easy_setopt(attempt->easy, CURLOPT_HTTPHEADER, attempt->request_headers);
}

void pw_attempt_set_request(const PwTransfer *transfer)
{
    const PwNet *net = transfer->net;
    PwAttempt *attempt = transfer->attempt;
    CURL *easy = attempt->easy;
    curl_easy_setopt(easy, CURLOPT_URL, pw_transfer_url(transfer)->text);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)attempt->shares_connection);
    /* Over HTTP/2 all downloads would squeeze through one connection. */
    if (transfer->load == PW_LOAD_BULK)
        curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (!attempt->shares_connection && net->throttle.rate == 0)
        curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, BULK_BUFFER_SIZE);
    set_route(easy, net->config);
    set_login(easy, net, pw_transfer_url(transfer));
    set_headers(attempt, transfer);
}
