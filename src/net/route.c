#include "net/route.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* The first variable that names something. A shell's stale setting must not stop the mirror. */
static const char *path_variable(const char *const *names, const PwEvents *events)
{
    for (; *names; names++) {
        const char *path = variable(*names);
        if (path && g_file_test(path, G_FILE_TEST_EXISTS))
            return path;
        if (path)
            pw_events_note(events, "%s is ignored: %s does not exist", *names, path);
    }
    return NULL;
}

static void find_authorities(PwRoute *route, const PwNetConfig *config, const PwEvents *events)
{
    const char *path =
        config->ca_bundle
            ?: path_variable(NAMES("PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
                                   "SSL_CERT_FILE", "SSL_CERT_DIR"),
                             events);
    bool is_folder = path && g_file_test(path, G_FILE_TEST_IS_DIR);
    *(is_folder ? &route->ca_folder : &route->ca_file) = path;
    route->trusts_system = !config->ca_bundle;
}

PwRoute pw_route_new(const PwNetConfig *config, const PwEvents *events)
{
    PwRoute route = {
        .proxy = config->proxy ?: variable("PIP_PROXY"),
        .http_proxy = g_getenv("http_proxy") ? NULL : variable("HTTP_PROXY"),
        .no_proxy = variable("no_proxy") ?: variable("NO_PROXY"),
        .client_cert = config->client_cert
                           ?: path_variable(NAMES("PIP_CLIENT_CERT", "SSL_CLIENT_CERT"), events),
        .client_key = config->client_key,
        .netrc = config->netrc ?: path_variable(NAMES("NETRC"), events),
    };
    find_authorities(&route, config, events);
    return route;
}

/* pip also takes HOST:PORT in no_proxy, which libcurl does not. */
static bool is_exempt_by_port(const char *no_proxy, const PwUrl *url)
{
    if (!no_proxy || !url->port)
        return false;
    g_autofree char *address = g_strconcat(url->host, ":", url->port, NULL);
    g_auto(GStrv) entries = g_strsplit_set(no_proxy, ", ", -1);
    return g_strv_contains((const char *const *)entries, address);
}

static void set_proxy(const PwRoute *route, const PwUrl *url, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (route->proxy) {
        curl_easy_setopt(easy, CURLOPT_PROXY, route->proxy);
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    } else if (is_exempt_by_port(route->no_proxy, url)) {
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    } else if (route->http_proxy && !url->is_https) {
        curl_easy_setopt(easy, CURLOPT_PROXY, route->http_proxy);
    }
}

void pw_route_apply(const PwRoute *route, const PwUrl *url, CURL *easy)
{
    set_proxy(route, url, easy);
    if (route->ca_file || !route->trusts_system) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, route->ca_file);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, route->ca_file);
    }
    if (route->ca_folder || !route->trusts_system) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, route->ca_folder);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, route->ca_folder);
    }
    if (route->client_cert) {
        curl_easy_setopt(easy, CURLOPT_SSLCERT, route->client_cert);
        curl_easy_setopt(easy, CURLOPT_SSLKEY, route->client_key);
        /* Otherwise OpenSSL would ask the terminal for the password of an encrypted key. */
        curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");
    }
}
