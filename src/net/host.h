/* What a run has learnt of one origin: how fast it may be asked, and whether it is down. No I/O. */
#pragma once

#include "base/error.h"
#include "net/retry.h"

typedef struct {
    char *origin;
    bool multiplexes; /* speaks HTTP/2, as far as we know */
    bool has_answered;
    GError *down; /* set once it is given up on */

    /* An outage is the failures since the host last answered properly. */
    unsigned outage;  /* its serial number, never 0 */
    unsigned failing; /* the different requests in it */

    /* A 429 narrows the window, and once that is 1, lengthens the interval. */
    double window;      /* the most requests at once */
    gint64 interval;    /* between two starts, in microseconds */
    unsigned successes; /* replies that were neither an error nor a redirect */

    GQueue first_tries, further_tries; /* PwTransfer that wait to start */
    unsigned running;
    unsigned streams;      /* running transfers that share one connection */
    unsigned retrying;     /* unfinished transfers that have failed before */
    gint64 not_before;     /* for the next start, in monotonic microseconds */
    gint64 last_active_at; /* by the stall clock */
} PwHost;

/* One request's failures in an outage. Starts as zeros. */
typedef struct {
    unsigned outage, failures, stalls;
    bool is_first;
} PwRequestFailures;

PwHost *pw_host_new(const char *origin);
void pw_host_free(PwHost *host);
/* The host of that origin among `hosts`, to which it is added if it is new. */
PwHost *pw_host_find(GPtrArray *hosts, const char *origin);

void pw_host_note_answer(PwHost *host);
void pw_host_note_success(PwHost *host);
/* A 429, to a request that made `concurrency` of them at once. */
void pw_host_slow_down(PwHost *host, unsigned concurrency);
/* Counts a failure, and says whether the host is now to be given up on. `is_final` tells that
 * the request has no try left. */
bool pw_host_note_failure(PwHost *host, PwRequestFailures *request, const PwFailure *failure,
                          bool is_final);
/* Whether so many requests fail that new ones should wait for the outcome of those. */
bool pw_host_is_overloaded(const PwHost *host);
