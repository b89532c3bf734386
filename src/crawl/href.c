#include "crawl/href.h"

#define FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

GUri *pw_href_parse(GUri *base, const char *text)
{
    if (strlen(text) > PW_HREF_MAX_LENGTH)
        return NULL;
    g_autoptr(GUri) url = g_uri_parse_relative(base, text, FLAGS, NULL);
    /* GLib unescapes the host, and such a character would make another URL of its text. */
    const char *host = url ? g_uri_get_host(url) : NULL;
    if (host && strpbrk(host, "@/\\?# \t\r\n"))
        return NULL;
    /* It can also resolve a link to a host and a path that it then refuses to join. */
    const char *path = url ? g_uri_get_path(url) : "";
    bool joins = host ? !*path || *path == '/' : !g_str_has_prefix(path, "//");
    return joins ? g_steal_pointer(&url) : NULL;
}

char *pw_href_text(GUri *url)
{
    return g_uri_to_string_partial(url, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT);
}

bool pw_href_is_remote(GUri *url)
{
    const char *scheme = g_uri_get_scheme(url);
    const char *host = g_uri_get_host(url);
    return (g_str_equal(scheme, "http") || g_str_equal(scheme, "https")) && host && *host;
}

bool pw_href_is_local(GUri *url)
{
    return g_str_equal(g_uri_get_scheme(url), "file");
}

char *pw_href_filename(const char *href)
{
    const char *end = href + strcspn(href, "?#");
    const char *slash = memrchr(href, '/', (size_t)(end - href));
    return g_uri_unescape_segment(slash ? slash + 1 : href, end, NULL);
}

char *pw_href_index_url(const char *text)
{
    g_autoptr(GUri) url = pw_href_parse(NULL, text);
    if (!url || !(pw_href_is_remote(url) || pw_href_is_local(url)))
        return NULL;
    g_autofree char *bare =
        g_uri_to_string_partial(url, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
    return g_strconcat(bare, g_str_has_suffix(bare, "/") ? "" : "/", NULL);
}
