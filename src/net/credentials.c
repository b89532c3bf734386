#include "net/credentials.h"

static void add_upstream(GPtrArray *upstreams, const PwUpstream *upstream)
{
    PwUrl *url = upstream->url ? pw_url_parse(upstream->url) : NULL;
    if (url)
        g_ptr_array_add(upstreams, url);
}

GPtrArray *pw_credentials_collect(const PwConfig *config)
{
    GPtrArray *upstreams = g_ptr_array_new_with_free_func((GDestroyNotify)pw_url_free);
    add_upstream(upstreams, &config->upstream);
    for (unsigned i = 0; i < config->upstreams->len; i++)
        add_upstream(upstreams, config->upstreams->pdata[i]);
    return upstreams;
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* One server may hold several indexes, each with a token of its own: the nearest path wins. */
static bool is_nearer(const PwUrl *upstream, const PwUrl *other, const PwUrl *url)
{
    size_t length = common_length(upstream->text, url->text);
    size_t other_length = common_length(other->text, url->text);
    return length > other_length || (length == other_length && upstream->user && !other->user);
}

PwLogin pw_credentials_for(const GPtrArray *upstreams, const PwUrl *url)
{
    const PwUrl *nearest = NULL;
    bool shares_host = false;
    for (unsigned i = 0; i < upstreams->len; i++) {
        const PwUrl *upstream = upstreams->pdata[i];
        shares_host = shares_host || g_str_equal(upstream->host, url->host);
        if (g_str_equal(upstream->origin, url->origin) &&
            (!nearest || is_nearer(upstream, nearest, url)))
            nearest = upstream;
    }
    /* netrc names hosts. The entry for an upstream's host is not for its other ports or schemes. */
    if (!nearest)
        return (PwLogin){.may_use_netrc = !shares_host};
    return (PwLogin){nearest->user, nearest->password, .may_use_netrc = !nearest->password};
}
