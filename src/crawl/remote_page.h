/* Fetches pages over HTTP, with conditional requests from a cache, and reads them. */
#pragma once

#include "base/workers.h"
#include "model/project.h"
#include "net/net.h"

/* Where copies of remote pages are kept between runs, by URL without credentials. */
typedef struct {
    PwPageCopy *(*load)(const char *url, void *data); /* a new copy, or NULL */
    void (*store)(const char *url, const PwPageCopy *copy, void *data);
    void *data;
} PwPageCache;

typedef struct {
    PwNet *net;
    PwPageCache cache;
    bool offline; /* then pages come from the cache alone */
    PwWorkers *workers;
    GPtrArray *batch; /* answers that no worker has been given yet, or NULL */
    size_t batch_size;
} PwRemotePages;

/* By the end of pw_remote_pages_wait(), the new `project` has the page's links or an error.
 * With `reloads`, no cache may answer, neither ours nor a proxy's. */
void pw_remote_pages_ask(PwRemotePages *pages, const char *url, bool reloads, PwProject *project);
void pw_remote_pages_wait(PwRemotePages *pages);
