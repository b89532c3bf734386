#include "publish/redact.h"

#include <glib.h>
#include <stdbool.h>

#define HIDDEN "***"
/* Anywhere in the string: one that lacks its quotes has parameters in what rclone calls the path.
 */
#define PARAMETER "(\\w+)=((?:'[^']*'|\"[^\"]*\"|[^,])*)"
#define USER_INFO "://([^/\\s]+)@"
/* rclone escapes or splits a value at these, so each piece between them is hidden by itself. */
#define BREAKS "'\"\\:"

static bool is_public(const char *key)
{
    static const char *const keys[] = {"provider", "endpoint", "url",      "region", "host",
                                       "port",     "acl",      "env_auth", NULL};
    return g_strv_contains(keys, key);
}

/* Marks first, since one secret may be a part of another. */
static void mark_secret(const char *text, bool *hidden, const char *secret)
{
    g_auto(GStrv) pieces = g_strsplit_set(secret, BREAKS, -1);
    for (char **piece = pieces; *piece; piece++)
        for (const char *at = text; **piece && (at = strstr(at, *piece)); at++)
            memset(hidden + (at - text), true, strlen(*piece));
}

static void mark_matches(const char *text, bool *hidden, const char *to, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, to, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *secret = g_match_info_fetch(match, g_regex_get_capture_count(regex));
        if (g_regex_get_capture_count(regex) == 1 || !is_public(key))
            mark_secret(text, hidden, secret);
    }
}

char *pw_redact_destination(const char *text, const char *to)
{
    g_autofree bool *hidden = g_new0(bool, strlen(text) + 1);
    mark_matches(text, hidden, to, PARAMETER);
    mark_matches(text, hidden, to, USER_INFO);
    GString *shown = g_string_new(NULL);
    for (size_t i = 0; text[i]; i++) {
        if (!hidden[i])
            g_string_append_c(shown, text[i]);
        else if (!hidden[i + 1])
            g_string_append(shown, HIDDEN);
    }
    return g_string_free(shown, false);
}
