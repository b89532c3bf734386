#include "net/internal.h"

#define BULK_BUFFER_SIZE (256L * 1024)

static void set_login(PwTransfer *transfer)
{
    /* Credentials that a link itself holds follow its redirects within its origin. */
    const PwUrl *url = transfer->url, *first = transfer->first_url;
    if (first->user && !url->user && g_str_equal(first->origin, url->origin))
        url = first;
    PwLogin login = pw_credentials_for(transfer->net->credentials, transfer->upstream, url);
    curl_easy_setopt(transfer->attempt->easy, CURLOPT_USERNAME, login.user);
    curl_easy_setopt(transfer->attempt->easy, CURLOPT_PASSWORD, login.password);
    transfer->has_login |= login.user != NULL;
}

/* Gateways and signed CDNs set cookies, which pip sends back. Each upstream has its own, so that
 * one feed's session never stands in for another's login. */
static void set_cookies(const PwTransfer *transfer)
{
    GHashTable *jars = transfer->net->cookie_jars;
    CURLSH *jar = g_hash_table_lookup(jars, transfer->upstream);
    if (!jar) {
        jar = curl_share_init();
        curl_share_setopt(jar, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
        g_hash_table_insert(jars, (void *)transfer->upstream, jar);
    }
    curl_easy_setopt(transfer->attempt->easy, CURLOPT_SHARE, jar);
    curl_easy_setopt(transfer->attempt->easy, CURLOPT_COOKIEFILE, "");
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
    static const char *const cache_controls[] = {
        [PW_FRESHNESS_REVALIDATED] = "max-age=0", [PW_FRESHNESS_RELOADED] = "no-cache"};
    add_header(attempt, "Cache-Control", cache_controls[transfer->freshness]);
    add_header(attempt, "User-Agent", PACKAGE_NAME "/" PACKAGE_VERSION);
    add_header(attempt, "Accept", transfer->accept);
    add_header(attempt, "If-None-Match", transfer->etag);
    add_header(attempt, "If-Modified-Since", transfer->last_modified);
    if (transfer->sink->range || transfer->without_decoding)
        add_header(attempt, "Accept-Encoding", "identity");
    else
        curl_easy_setopt(attempt->easy, CURLOPT_ACCEPT_ENCODING, "");
    if (transfer->sink->range && !transfer->without_range)
        ask_for_range(attempt, transfer->sink->range(transfer->data));
    curl_easy_setopt(attempt->easy, CURLOPT_HTTPHEADER, attempt->request_headers);
}

void pw_request_set_options(PwTransfer *transfer)
{
    const PwNet *net = transfer->net;
    PwAttempt *attempt = transfer->attempt;
    CURL *easy = attempt->easy;
    curl_easy_setopt(easy, CURLOPT_URL, transfer->url->text);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)attempt->shares_connection);
    /* Over HTTP/2 all downloads would squeeze through one connection. */
    if (transfer->load == PW_LOAD_BULK)
        curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (!attempt->shares_connection && net->throttle.rate == 0)
        curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, BULK_BUFFER_SIZE);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    pw_route_apply(&net->route, transfer->url, easy);
    set_login(transfer);
    set_cookies(transfer);
    set_headers(attempt, transfer);
}
