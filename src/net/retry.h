/* When to try again. Pure functions. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Seconds. A server that asks for a longer wait is left alone for the rest of the run. */
#define PW_RETRY_AFTER_LIMIT 300
#define PW_RETRY_NEVER (-1.0)

typedef enum {
    PW_FAULT_NONE,
    PW_FAULT_NO_CONNECTION, /* no DNS, refused, or no TLS handshake */
    PW_FAULT_BLOCKED,       /* a certificate that we do not trust, or a proxy that says no */
    PW_FAULT_STALLED,
    PW_FAULT_CUT,
    PW_FAULT_BUSY,      /* 408, 429, 5xx */
    PW_FAULT_NOT_FOUND, /* 404, 410 */
    PW_FAULT_REFUSED,   /* any other status that is no success */
} PwFault;

typedef struct {
    PwFault fault;
    unsigned count;     /* failures in a row without progress, this one included */
    gint64 retry_after; /* seconds that the server asked for, or 0 */
} PwFailure;

PwFault pw_fault_of_status(long status);
/* Seconds to wait, or PW_RETRY_NEVER. `jitter` is a random number from 0 to 1. */
double pw_retry_delay(const PwFailure *failure, unsigned retries, double jitter);
