#include "net/credentials.h"

#include "net/netrc.h"

struct PwCredentials {
    GPtrArray *urls;         /* PwUrl of the http and https upstreams, in the config's order */
    GHashTable *by_upstream; /* PwUpstream to one of those */
    GPtrArray *netrc;        /* PwNetrcEntry */
};

static void add_upstream(PwCredentials *credentials, const PwUpstream *upstream)
{
    PwUrl *url = upstream->url ? pw_url_parse(upstream->url) : NULL;
    if (!url)
        return;
    g_ptr_array_add(credentials->urls, url);
    g_hash_table_insert(credentials->by_upstream, (void *)upstream, url);
}

PwCredentials *pw_credentials_new(const PwConfig *config, const char *netrc)
{
    PwCredentials *credentials = g_new(PwCredentials, 1);
    *credentials = (PwCredentials){g_ptr_array_new_with_free_func((GDestroyNotify)pw_url_free),
                                   g_hash_table_new(NULL, NULL), pw_netrc_parse(netrc)};
    add_upstream(credentials, &config->upstream);
    for (unsigned i = 0; i < config->upstreams->len; i++)
        add_upstream(credentials, config->upstreams->pdata[i]);
    return credentials;
}

void pw_credentials_free(PwCredentials *credentials)
{
    g_hash_table_unref(credentials->by_upstream);
    g_ptr_array_unref(credentials->urls);
    g_ptr_array_unref(credentials->netrc);
    g_free(credentials);
}

/* The upstream's own origin, or, as pip allows, the step from http to https on the usual ports. */
static bool may_log_in(const PwUrl *upstream, const PwUrl *url)
{
    return g_str_equal(upstream->origin, url->origin) ||
           (url->is_https && !url->port && !upstream->port &&
            g_str_equal(upstream->host, url->host));
}

static unsigned common_folders(const PwUrl *a, const PwUrl *b)
{
    unsigned folders = 0;
    const char *left = a->text + strlen(a->is_https ? "https" : "http");
    const char *right = b->text + strlen(b->is_https ? "https" : "http");
    for (; *left && *left == *right; left++, right++)
        folders += *left == '/';
    return folders;
}

/* One server may hold several indexes, each with a token of its own. The one that asks comes first
 * if it has a login; else the nearest path wins. */
static unsigned rank(const PwUrl *upstream, const PwUrl *asker, const PwUrl *url)
{
    if (upstream == asker && upstream->user)
        return G_MAXUINT;
    return 4 * common_folders(upstream, url) + 2 * (upstream == asker) + (upstream->user != NULL);
}

static PwLogin complete_from_netrc(const PwCredentials *credentials, PwLogin login,
                                   const PwUrl *url)
{
    const PwNetrcEntry *entry =
        login.password ? NULL : pw_netrc_find(credentials->netrc, url->host, login.user);
    if (entry)
        login = (PwLogin){login.user ?: entry->user, entry->password};
    return login.user || login.password ? (PwLogin){login.user ?: "", login.password ?: ""} : login;
}

PwLogin pw_credentials_for(const PwCredentials *credentials, const PwUpstream *asker,
                           const PwUrl *url)
{
    if (url->user || url->password)
        return complete_from_netrc(credentials, (PwLogin){url->user, url->password}, url);
    const PwUrl *own = g_hash_table_lookup(credentials->by_upstream, asker), *best = NULL;
    bool shares_host = false;
    for (unsigned i = 0; i < credentials->urls->len; i++) {
        const PwUrl *upstream = credentials->urls->pdata[i];
        shares_host = shares_host || g_str_equal(upstream->host, url->host);
        if (may_log_in(upstream, url) && (!best || rank(upstream, own, url) > rank(best, own, url)))
            best = upstream;
    }
    /* netrc names hosts. The entry for an upstream's host is not for its other ports or schemes. */
    if (!best && shares_host)
        return (PwLogin){0};
    return complete_from_netrc(credentials,
                               best ? (PwLogin){best->user, best->password} : (PwLogin){0}, url);
}
