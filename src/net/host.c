#include "net/host.h"

/* How many different requests must fail in a row before we blame the host and not its files. */
#define SUSPECT_IF_NEW 3
#define SUSPECT_IF_KNOWN 16
/* Each stall costs a whole timeout, so a suspect host does not get every retry. */
#define MOST_STALLS 2

#define SHORTEST_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define FIRST_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
/* A limit below one request a second is left to the retries' own waits. */
#define LONGEST_INTERVAL G_TIME_SPAN_SECOND
/* One refusal undoes about ten successes, so at a steady limit one request in ten is refused. */
#define INTERVAL_GROWTH 1.5
#define INTERVAL_DECAY 0.96
#define WINDOW_GROWTH 0.25

PwHost *pw_host_new(const char *origin)
{
    PwHost *host = g_new0(PwHost, 1);
    host->origin = g_strdup(origin);
    host->multiplexes = g_str_has_prefix(origin, "https:");
    host->outage = 1;
    host->window = G_MAXINT;
    return host;
}

void pw_host_free(PwHost *host)
{
    g_clear_error(&host->down);
    g_free(host->origin);
    g_free(host);
}

PwHost *pw_host_find(GPtrArray *hosts, const char *origin)
{
    for (unsigned i = 0; i < hosts->len; i++) {
        PwHost *host = hosts->pdata[i];
        if (g_str_equal(host->origin, origin))
            return host;
    }
    PwHost *host = pw_host_new(origin);
    g_ptr_array_add(hosts, host);
    return host;
}

void pw_host_note_answer(PwHost *host)
{
    host->has_answered = true;
    host->outage += host->failing > 0;
    host->failing = 0;
}

void pw_host_note_success(PwHost *host)
{
    host->successes++;
    if (host->interval == 0)
        host->window += WINDOW_GROWTH;
    else if (host->interval < SHORTEST_INTERVAL)
        host->interval = 0;
    else
        host->interval = (gint64)((double)host->interval * INTERVAL_DECAY);
}

void pw_host_slow_down(PwHost *host, unsigned concurrency)
{
    host->window = CLAMP(concurrency / 2.0, 1, host->window);
    /* The refusals of one burst say no more than the first of them. */
    if (concurrency == 1)
        host->interval = (gint64)((double)host->interval * INTERVAL_GROWTH);
    if (host->window < 2)
        host->interval = CLAMP(host->interval, FIRST_INTERVAL, LONGEST_INTERVAL);
}

bool pw_host_note_failure(PwHost *host, PwRequestFailures *request, const PwFailure *failure,
                          bool is_final)
{
    if (request->outage != host->outage) {
        *request = (PwRequestFailures){.outage = host->outage, .is_first = host->failing == 0};
        host->failing++;
    }
    request->failures++;
    request->stalls += failure->fault == PW_FAULT_STALLED;
    if (failure->fault == PW_FAULT_BLOCKED || failure->retry_after > PW_RETRY_AFTER_LIMIT)
        return true;
    if (failure->fault == PW_FAULT_NO_CONNECTION)
        return is_final && request->failures >= failure->count;
    bool is_suspect = host->failing >= (host->has_answered ? SUSPECT_IF_KNOWN : SUSPECT_IF_NEW);
    return is_suspect && (is_final || request->stalls >= MOST_STALLS);
}

bool pw_host_is_overloaded(const PwHost *host)
{
    return host->failing >= SUSPECT_IF_KNOWN && host->retrying > 0;
}
