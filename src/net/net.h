/* The transfer queue: at most `jobs` connections, with retries, credentials and limits. */
#pragma once

#include "base/events.h"
#include "model/config.h"

typedef struct PwNet PwNet;

/* Takes the settings, and each upstream's credentials for its own origin, from `config`, which
 * must outlive it. With `offline`, every request fails at once and says why. */
PwNet *pw_net_new(const PwConfig *config, bool offline, const PwEvents *events);
void pw_net_free(PwNet *net);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwNet, pw_net_free)

/* What a cache on the way may answer from its own copy. */
typedef enum {
    PW_FRESHNESS_ANY,
    PW_FRESHNESS_REVALIDATED, /* a copy that the origin has just confirmed */
    PW_FRESHNESS_RELOADED,    /* nothing: its copy may be the damaged one */
} PwFreshness;

/* A GET of something small, over http or https, into memory. Compression is undone. */
typedef struct {
    const char *url;
    const PwUpstream *upstream;       /* whose page or file it is, for its login; or NULL */
    const char *accept;               /* or NULL */
    const char *etag, *last_modified; /* for a conditional request, or NULL */
    size_t limit;                     /* on the body, after decompression */
    bool has_hash; /* the caller checks the bytes, so a redirect may lead from https to http */
    PwFreshness freshness;
    double delay; /* seconds to wait before the first try */
} PwRequest;

typedef struct {
    /* After the last retry. 404 and 410 are PW_ERROR_NOT_FOUND; a body past the limit is
     * PW_ERROR_INVALID. A host that is down is PW_ERROR_UNREACHABLE, with one message for all. */
    const GError *error;
    bool is_refused;               /* the error is a status that no retry would change */
    bool is_forbidden_anonymously; /* the error is a 403, and we sent no credentials */
    bool not_modified;
    GBytes *body;
    const char *final_url; /* without credentials and query */
    const char *content_type, *etag, *last_modified;
} PwReply;

/* Runs on the thread of pw_net_run(), once for each request. The reply lasts only for the call. */
typedef void (*PwReplyFunc)(const PwReply *reply, void *data);

/* Copies `request`. May be called from a PwReplyFunc. */
void pw_net_get(PwNet *net, const PwRequest *request, PwReplyFunc done, void *data);
/* Returns when the queue is empty. After a signal, what is left ends with PW_ERROR_STOPPED. */
void pw_net_run(PwNet *net);
