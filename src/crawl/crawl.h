/* Reads projects from their upstreams: PEP 691 JSON, PEP 503 HTML, file:// indexes and folders. */
#pragma once

#include "model/project.h"
#include "net/net.h"

#define PW_PAGE_MAX_SIZE (64 * 1024 * 1024)

/* Where copies of remote pages are kept between runs, by URL without credentials. */
typedef struct {
    PwPageCopy *(*load)(const char *url, void *data); /* a new copy, or NULL */
    void (*store)(const char *url, const PwPageCopy *copy, void *data);
    void *data;
} PwPageCache;

typedef struct PwCrawler PwCrawler;

/* With `offline`, remote pages come from the cache alone. */
PwCrawler *pw_crawler_new(const PwConfig *config, PwNet *net, const PwPageCache *cache,
                          bool offline);
void pw_crawler_free(PwCrawler *crawler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCrawler, pw_crawler_free)

/* One PwProject for each PwProjectKey, in their order, fetched in parallel. A failure is in
 * the project's `error`. The caller owns the projects: the array does not free them. */
GPtrArray *pw_crawler_read(PwCrawler *crawler, const GPtrArray *keys);
