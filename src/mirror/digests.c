#include "mirror/digests.h"

#include "base/digest.h"

/* The cache keeps a digest as the ETag of a page with this address. */
static char *cache_key(const PwDigestWant *want)
{
    return g_strconcat(want->algorithm, "-of:", want->link->sha256, NULL);
}

void pw_digests_compute(PwFetcher *fetcher)
{
    g_autoptr(PwLinkArray) links = pw_link_array_borrowing();
    PW_FOREACH(PwDigestWant, want, fetcher->catalogue->wanted_digests) {
        g_autofree char *key = cache_key(want);
        g_autoptr(PwPageCopy) cached = pw_cache_load_page(key, fetcher->cache);
        want->hex = cached ? g_strdup(cached->etag) : NULL;
        if (!want->hex)
            pw_link_array_append(links, want->link);
    }
    pw_fetcher_download(fetcher, links);
    PW_FOREACH(PwDigestWant, want, fetcher->catalogue->wanted_digests) {
        if (want->hex)
            continue;
        PwFile file = pw_link_file(want->link);
        g_autofree char *path = pw_pool_find_copy(fetcher->pool, &file);
        g_autofree char *key = cache_key(want);
        want->hex = path ? pw_digest_file(want->algorithm, path, NULL) : NULL;
        if (want->hex)
            pw_cache_store_page(key, &(PwPageCopy){.etag = want->hex}, fetcher->cache);
        else
            want->hex = g_strdup("");
    }
}
