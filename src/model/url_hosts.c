#include "model/url_hosts.h"

GUri *pw_url_hosts_parse(const char *url)
{
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = parsed ? g_uri_get_scheme(parsed) : "";
    const char *host = parsed ? g_uri_get_host(parsed) : NULL;
    /* GLib unescapes the host, and another character could make another URL of its text. */
    bool is_plain =
        host && *host && !host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:")];
    return is_plain && (g_str_equal(scheme, "http") || g_str_equal(scheme, "https"))
               ? g_steal_pointer(&parsed)
               : NULL;
}

char *pw_url_hosts_name(GUri *url)
{
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(url), -1);
    GString *name = g_string_new(NULL);
    g_string_printf(name, strchr(host, ':') ? "[%s]" : "%s", host);
    if (g_uri_get_port(url) >= 0)
        g_string_append_printf(name, ":%d", g_uri_get_port(url));
    return g_string_free(name, false);
}

static int port_of(GUri *url)
{
    int port = g_uri_get_port(url);
    return port >= 0 ? port : g_str_equal(g_uri_get_scheme(url), "https") ? 443 : 80;
}

/* A word of url_hosts with no port stands for every port, as in pip's --trusted-host. */
static bool matches(const char *listed, bool is_word, GUri *url)
{
    if (!listed || !strcasestr(listed, g_uri_get_host(url)))
        return false;
    g_autofree char *text = g_strconcat(is_word ? "https://" : "", listed, NULL);
    g_autoptr(GUri) other =
        g_uri_parse(text, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    return other && g_ascii_strcasecmp(g_uri_get_host(other) ?: "", g_uri_get_host(url)) == 0 &&
           ((is_word && g_uri_get_port(other) < 0) || port_of(other) == port_of(url));
}

bool pw_url_hosts_allow(const PwConfig *config, GUri *url)
{
    for (char **host = config->url_hosts; host && *host; host++)
        if (matches(*host, true, url))
            return true;
    PW_FOREACH(const PwUpstream, upstream, config->upstreams)
        if (matches(upstream->url, false, url))
            return true;
    return matches(config->upstream.url, false, url);
}

char *pw_url_hosts_read(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    g_autofree char *whole = g_strconcat("https://", text, NULL);
    g_autoptr(GUri) url = strpbrk(text, "/@?#") ? NULL : pw_url_hosts_parse(whole);
    if (!url)
        pw_fail(error, PW_ERROR_USAGE,
                "expected HOST or HOST:PORT, with no scheme, path, credentials or wildcard");
    return url ? pw_url_hosts_name(url) : NULL;
}
