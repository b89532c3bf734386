#include "net/url.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

static char *get_part(CURLU *parsed, CURLUPart part, unsigned flags)
{
    char *value = NULL;
    curl_url_get(parsed, part, &value, flags);
    char *copy = g_strdup(value);
    curl_free(value);
    return copy;
}

static char *take_part(CURLU *parsed, CURLUPart part)
{
    char *value = get_part(parsed, part, CURLU_URLDECODE);
    curl_url_set(parsed, part, NULL, 0);
    return value;
}

PwUrl *pw_url_parse(const char *text)
{
    g_autoptr(CURLU) parsed = curl_url();
    if (curl_url_set(parsed, CURLUPART_URL, text, 0) != CURLUE_OK)
        return NULL;
    g_autofree char *scheme = get_part(parsed, CURLUPART_SCHEME, 0);
    g_autofree char *host = get_part(parsed, CURLUPART_HOST, 0);
    g_autofree char *port = get_part(parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    if (!host || (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0))
        return NULL;
    PwUrl *url = g_new(PwUrl, 1);
    url->user = take_part(parsed, CURLUPART_USER);
    url->password = take_part(parsed, CURLUPART_PASSWORD);
    url->text = get_part(parsed, CURLUPART_URL, 0);
    url->shown = g_strndup(url->text, strcspn(url->text, "?#"));
    url->host = g_ascii_strdown(host, -1);
    url->port = g_strdup(port);
    url->is_https = g_str_equal(scheme, "https");
    url->origin = g_strconcat(scheme, "://", url->host, port ? ":" : NULL, port, NULL);
    return url;
}

void pw_url_free(PwUrl *url)
{
    g_free(url->text);
    g_free(url->shown);
    g_free(url->port);
    g_free(url->origin);
    g_free(url->host);
    g_free(url->user);
    g_free(url->password);
    g_free(url);
}
