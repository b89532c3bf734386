#include "crawl/href.h"

#include "model/config.h"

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

char *pw_href_text(GUri *url, bool with_secrets)
{
    GUriHideFlags secrets = G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY;
    char *text = g_uri_to_string_partial(url, G_URI_HIDE_FRAGMENT | (with_secrets ? 0 : secrets));
    if (!strchr(g_uri_get_path(url), '+') || !pw_href_is_remote(url))
        return text;
    GString *escaped = g_string_new(NULL);
    const char *path = strchr(strstr(text, "//") + 2, '/'), *end = path + strcspn(path, "?");
    for (const char *at = text; *at; at++) {
        if (*at == '+' && at > path && at < end)
            g_string_append(escaped, "%2B");
        else
            g_string_append_c(escaped, *at);
    }
    g_free(text);
    return g_string_free(escaped, false);
}

bool pw_href_has_secrets(const char *href)
{
    const char *slashes = strstr(href, "//");
    return href[strcspn(href, "?#")] == '?' ||
           (slashes && slashes[2 + strcspn(slashes + 2, "@/")] == '@');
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
    end -= end > href && end[-1] == '/';
    const char *slash = memrchr(href, '/', (size_t)(end - href));
    return g_uri_unescape_segment(slash ? slash + 1 : href, end, NULL);
}

char *pw_href_upstream_url(const char *text)
{
    g_autoptr(GUri) url = pw_href_parse(NULL, text);
    if (!url || !(pw_href_is_remote(url) || pw_href_is_local(url)))
        return NULL;
    g_autofree char *bare = g_uri_to_string_partial(url, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT);
    bool is_whole = g_str_has_suffix(bare, "/") || pw_upstream_is_one_page(bare);
    return g_strconcat(bare, is_whole ? "" : "/", NULL);
}

char *pw_href_subpage(GUri *page, GUri *target, bool *is_folder)
{
    const char *own = g_uri_get_path(page), *path = g_uri_get_path(target);
    const char *slash = strrchr(own, '/');
    size_t length = slash ? (size_t)(slash - own) + 1 : 0;
    if (strncmp(own, path, length) != 0)
        return NULL;
    const char *name = path + length, *end = name + strcspn(name, "/");
    *is_folder = g_str_equal(end, "/") || g_str_equal(end, "/index.html");
    return end > name && (*is_folder || !*end) ? g_uri_unescape_segment(name, end, NULL) : NULL;
}
