/* What a run has learnt of one origin, so that one that is down is given up on once. No I/O. */
#pragma once

#include "base/error.h"
#include "net/retry.h"

typedef struct {
    char *origin;
    bool multiplexes; /* speaks HTTP/2, as far as we know */
    bool has_answered;
    GError *down; /* set once it is given up on */

    /* A streak is the failures since the host last answered properly. */
    unsigned streak;  /* its serial number, never 0 */
    unsigned failing; /* the different requests in it */

    /* The queue's books. */
    GQueue fresh, due; /* PwTransfer that wait for a first try, and for a further one */
    unsigned streams;  /* running transfers that share one connection */
    unsigned retrying; /* unfinished transfers that have failed before */
    gint64 not_before; /* from Retry-After, in monotonic microseconds */
    gint64 heard_at;   /* by the stall clock */
} PwHost;

/* One request's part in a streak. Starts as zeros. */
typedef struct {
    unsigned streak, failures, stalls;
    bool is_first;
} PwStreakShare;

PwHost *pw_host_new(const char *origin);
void pw_host_free(PwHost *host);

void pw_host_note_answer(PwHost *host);
/* Counts a failure, and says whether the host is now to be given up on. `is_final` tells that
 * the request has no try left. */
bool pw_host_note_failure(PwHost *host, PwStreakShare *share, const PwFailure *failure,
                          bool is_final);
/* Whether so many requests fail that new ones should wait for the outcome of those. */
bool pw_host_is_swamped(const PwHost *host);
