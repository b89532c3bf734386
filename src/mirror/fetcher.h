/* Meets the resolver's wants: from the database, else the cache, else the upstream. */
#pragma once

#include "crawl/crawl.h"
#include "db/cache.h"
#include "mirror/mirror.h"
#include "resolve/context.h"

typedef struct {
    PwMirror *mirror;
    PwCatalogue *catalogue;
    PwCache *cache;
    PwPageCache pages;
    PwCrawler *crawler;
    gint64 now;         /* when it started, in Unix seconds */
    GHashTable *pooled; /* upstream's PwLink that the database knows to be in the pool */
    PwPool *pool;       /* the mirror's, or a scratch one for a command that does not write */
} PwFetcher;

PwFetcher *pw_fetcher_new(PwMirror *mirror, bool offline, GError **error);
void pw_fetcher_free(PwFetcher *fetcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFetcher, pw_fetcher_free)

/* A context on `index` with the mirror's catalogue, renames and block list. */
PwResolveContext pw_fetcher_context(const PwFetcher *fetcher, const PwIndexConfig *config,
                                    const PwIndex *index);
/* One parallel batch. What cannot be had becomes the error of its project or file. */
bool pw_fetcher_fetch_wanted(PwFetcher *fetcher, GError **error);
/* Stages those of upstream's files that the pool lacks. Says whether that taught us something that
 * a plan depends on: a failure, or other metadata than upstream had shown. */
bool pw_fetcher_download(PwFetcher *fetcher, const PwLinkArray *links);
