/* Reads projects from their upstreams: indexes, single pages of links, and folders. */
#pragma once

#include "crawl/folder.h"
#include "crawl/remote_page.h"

typedef struct PwCrawler PwCrawler;

/* `cache` may be NULL. With `offline`, remote pages come from the cache alone. */
PwCrawler *pw_crawler_new(PwNet *net, const PwPageCache *cache, bool offline);
void pw_crawler_free(PwCrawler *crawler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCrawler, pw_crawler_free)

/* One PwProject for each PwProjectKey, in their order, fetched in parallel. A failure is in
 * the project's `error`. The caller owns the projects: the array does not free them. */
GPtrArray *pw_crawler_read(PwCrawler *crawler, const GPtrArray *keys);
/* Every page of an index, as PwProject: those of its projects, and last its own, which has no name.
 * The array owns them. `finder` is for a folder; see pw_folder_read_all(). */
GPtrArray *pw_crawler_read_all(PwCrawler *crawler, const PwUpstream *upstream,
                               const PwPageFinder *finder);
/* Reads the pages of the links that were refused again, since a signature may have expired. A link
 * whose address has changed gets the new one, loses its error, and is in the result. */
PwLinkArray *pw_crawler_renew(PwCrawler *crawler, const PwLinkArray *links);
