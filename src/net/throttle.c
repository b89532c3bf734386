#include "net/throttle.h"

#include "base/stop.h"

/* The most credit that idle time earns, and the longest sleep between two looks for a signal. */
#define SLICE (50 * G_TIME_SPAN_MILLISECOND)

void pw_throttle_spend(PwThrottle *throttle, gint64 bytes)
{
    if (throttle->rate == 0)
        return;
    gint64 now = g_get_monotonic_time();
    throttle->within_budget_at =
        MAX(throttle->within_budget_at, now - SLICE) + bytes * G_USEC_PER_SEC / throttle->rate;
    for (; now < throttle->within_budget_at && !pw_stop_requested(); now = g_get_monotonic_time())
        g_usleep((gulong)MIN(throttle->within_budget_at - now, SLICE));
}
