#include "site/markup.h"

#include <stdbool.h>

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '<' && c != '>' && c != '&' && c != '"' && c != '\'';
}

void pw_markup_append(GString *html, const char *text)
{
    /* Nearly all of it is names, versions and hashes, which need no copies made. */
    const char *start = text;
    while (is_plain(*text))
        text++;
    g_string_append_len(html, start, text - start);
    if (!*text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(html, escaped);
}

char *pw_markup_url(const char *path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789/._-";
    return path[strspn(path, plain)] ? g_uri_escape_string(path, "/", false) : g_strdup(path);
}

char *pw_markup_url_to_root(const char *directory)
{
    GString *url = g_string_new("../");
    for (const char *at = directory; (at = strchr(at, '/')); at++)
        g_string_append(url, "../");
    return g_string_free(url, false);
}
