/* What the parts of the queue share.
 *   queue.c     which transfer runs when
 *   request.c   what one try of a transfer sends
 *   attempt.c   that try while it runs
 *   outcome.c   how it ended
 *   transfer.c  what follows from that: the end, a redirect or a retry */
#pragma once

#include "net/headers.h"
#include "net/host.h"
#include "net/stream.h"
#include "net/throttle.h"
#include "net/url.h"

#include <curl/curl.h>

struct PwNet {
    const PwNetConfig *config;
    const PwEvents *events;
    bool offline;
    GPtrArray *upstreams; /* PwUrl, with their credentials */
    GPtrArray *hosts;     /* PwHost */
    CURLM *multi;
    PwThrottle throttle;
    GQueue running, resting, ended; /* PwTransfer */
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
    gint64 position;   /* in the file, of the next byte */
    gint64 wire_bytes; /* already paid to the throttle */
    gint64 heard_at;   /* by the stall clock */
    char curl_error[CURL_ERROR_SIZE];
} PwAttempt;

struct PwTransfer {
    PwNet *net;
    const PwSink *sink; /* NULL once cancelled */
    void *data;
    PwLoad load;
    char *accept, *etag, *last_modified;
    PwUrl *first_url;
    PwUrl *redirect; /* where the present hop goes, or NULL */
    unsigned redirects;
    PwHost *host; /* of the present hop */
    bool without_range;

    GList link;         /* in the one queue that holds it */
    PwAttempt *attempt; /* while it runs */
    gint64 due_at;      /* while it rests, in monotonic microseconds */
    GError *error;

    unsigned failures;
    gint64 furthest;     /* a try that gets further than this starts the count again */
    PwHost *failed_host; /* whose `retrying` counts it, or NULL */
    PwStreakShare share;
};

/* How a try ended. */
typedef struct {
    PwFailure failure;
    bool is_hosts_fault; /* there was no proper answer */
    char *reason;
    const char *location; /* for a redirect; the attempt's */
} PwOutcome;

/* A failure of the whole queue is one of memory. It aborts, as GLib's do, rather than hang. */
void pw_net_check(CURLMcode code);
PwHost *pw_net_host(PwNet *net, const char *origin);

void pw_attempt_start(PwTransfer *transfer, bool shares_connection);
void pw_attempt_set_request(const PwTransfer *transfer);
long pw_attempt_number(const PwAttempt *attempt, CURLINFO info);
gint64 pw_attempt_offset(const PwAttempt *attempt, CURLINFO info);
/* What a status means as the answer to this try. */
PwFault pw_attempt_fault(const PwTransfer *transfer, long status);
/* Leaves PW_ATTEMPT_SENT for the state that the reply's headers call for. */
void pw_attempt_read_head(PwTransfer *transfer);
bool pw_attempt_is_stalled(const PwTransfer *transfer);
/* CURLE_OPERATION_TIMEDOUT stands for a stall. The caller frees the reason. */
PwOutcome pw_attempt_outcome(PwTransfer *transfer, CURLcode result);
void pw_attempt_free(PwNet *net, PwAttempt *attempt);

const PwUrl *pw_transfer_url(const PwTransfer *transfer);
/* Each of these takes a transfer that is in no queue, and puts it in the one where it belongs. */
void pw_transfer_conclude(PwTransfer *transfer, CURLcode result);
void pw_transfer_end(PwTransfer *transfer, const GError *error);
/* Tells the sink of a transfer that has ended, and frees it. */
void pw_transfer_deliver(PwTransfer *transfer);
