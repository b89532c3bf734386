/* What the parts of the queue share. Each calls only those below it.
 *   queue.c     which transfer runs when
 *   transfer.c  what follows from a try: the end, a redirect or a retry
 *   outcome.c   how a try ended
 *   attempt.c   a try while it runs
 *   request.c   what a try sends */
#pragma once

#include "net/credentials.h"
#include "net/headers.h"
#include "net/host.h"
#include "net/route.h"
#include "net/stream.h"
#include "net/throttle.h"

struct PwNet {
    const PwNetConfig *config;
    const PwConfig *mirror; /* for url_hosts */
    const PwEvents *events;
    bool offline;
    PwCredentials *credentials;
    PwRoute route;
    GHashTable *cookie_jars; /* PwUpstream to CURLSH */
    GPtrArray *hosts;        /* PwHost */
    CURLM *multi;
    PwThrottle throttle;
    GQueue running, backing_off, ended; /* PwTransfer */
    unsigned unfinished;
    unsigned connections; /* what the running transfers need */
    /* Microseconds spent waiting for the network. Stalls are measured by this clock, so that a
     * slow disk or the rate limit never looks like one. */
    gint64 stall_clock;
};

typedef enum {
    PW_ATTEMPT_QUEUED, /* libcurl has no connection for it yet */
    PW_ATTEMPT_CONNECTING,
    PW_ATTEMPT_SENT,
    PW_ATTEMPT_RECEIVING,  /* the body goes to the sink */
    PW_ATTEMPT_DISCARDING, /* the body is that of an error or a redirect */
    PW_ATTEMPT_BAD_RANGE,  /* the server refused the range, or sent another */
    PW_ATTEMPT_DECLINED,   /* the sink ended it */
} PwAttemptState;

typedef struct {
    PwAttemptState state;
    CURL *easy;
    struct curl_slist *request_headers;
    PwHeaders headers;
    bool shares_connection, is_ranged;
    unsigned concurrency;  /* the host's running transfers when it started, itself included */
    gint64 position;       /* in the file, of the next byte */
    gint64 wire_bytes;     /* already counted by the throttle */
    gint64 last_active_at; /* by the stall clock */
    char curl_error[CURL_ERROR_SIZE];
} PwAttempt;

struct PwTransfer {
    PwNet *net;
    const PwSink *sink; /* NULL once cancelled */
    void *data;
    PwLoad load;
    const PwUpstream *upstream;
    char *accept, *etag, *last_modified;
    bool has_hash;
    PwFreshness freshness;
    PwUrl *first_url;
    PwUrl *url; /* of the present hop: `first_url`, or a redirect that it owns */
    unsigned redirects;
    PwHost *host; /* of the present hop */
    bool without_range, without_decoding;

    GList link;         /* in the one queue that holds it */
    PwAttempt *attempt; /* while it runs */
    gint64 retry_at;    /* while it backs off, in monotonic microseconds */
    GError *error;
    long status;    /* of the last reply, or 0 */
    bool has_login; /* some hop has sent credentials */

    unsigned failures;
    gint64 furthest;       /* a try that gets further than this starts the count again */
    unsigned successes;    /* the host's, at this transfer's last failure */
    PwHost *retrying_host; /* whose `retrying` counts it, or NULL */
    PwRequestFailures in_outage;
};

/* How a try ended. */
typedef struct {
    PwFailure failure;
    bool is_hosts_fault; /* there was no proper answer */
    char *reason;
    const char *location; /* for a redirect; the attempt's */
} PwOutcome;

/* Each of these takes a transfer that is in no queue, and puts it in the one where it belongs. */
void pw_transfer_conclude(PwTransfer *transfer, CURLcode result);
void pw_transfer_end(PwTransfer *transfer, const GError *error);
/* Tells the sink of a transfer that has ended, and frees it. */
void pw_transfer_deliver(PwTransfer *transfer);

/* CURLE_OPERATION_TIMEDOUT stands for a stall. The caller frees the reason. */
PwOutcome pw_attempt_outcome(PwTransfer *transfer, CURLcode result);

/* Gives the transfer an attempt, whose handle is ready to be added to libcurl's queue. */
void pw_attempt_prepare(PwTransfer *transfer, bool shares_connection);
long pw_attempt_number(const PwAttempt *attempt, CURLINFO info);
gint64 pw_attempt_offset(const PwAttempt *attempt, CURLINFO info);
/* What a status means as the answer to this try. */
PwFault pw_attempt_fault(const PwTransfer *transfer, long status);
/* Leaves PW_ATTEMPT_SENT for the state that the reply's headers call for. */
void pw_attempt_read_head(PwTransfer *transfer);
bool pw_attempt_is_stalled(const PwTransfer *transfer);
void pw_attempt_free(PwNet *net, PwAttempt *attempt);

void pw_request_set_options(PwTransfer *transfer);
