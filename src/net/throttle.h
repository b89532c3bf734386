/* The `rate_limit` setting: one budget for all connections. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 rate;             /* bytes a second; 0 for no limit */
    gint64 within_budget_at; /* for the bytes so far, in monotonic microseconds */
} PwThrottle;

/* Sleeps until `bytes` are within the budget. TCP passes the delay on to the senders. */
void pw_throttle_spend(PwThrottle *throttle, gint64 bytes);
