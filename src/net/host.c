#include "net/host.h"

/* How many different requests must fail in a row before we blame the host and not its files. */
#define SUSPECT_IF_NEW 3
#define SUSPECT_IF_KNOWN 16
/* Each stall costs a whole timeout, so a suspect host does not get every retry. */
#define MOST_STALLS 2

PwHost *pw_host_new(const char *origin)
{
    PwHost *host = g_new0(PwHost, 1);
    host->origin = g_strdup(origin);
    host->multiplexes = g_str_has_prefix(origin, "https:");
    host->streak = 1;
    return host;
}

void pw_host_free(PwHost *host)
{
    g_clear_error(&host->down);
    g_free(host->origin);
    g_free(host);
}

void pw_host_note_answer(PwHost *host)
{
    host->has_answered = true;
    host->streak += host->failing > 0;
    host->failing = 0;
}

bool pw_host_note_failure(PwHost *host, PwStreakShare *share, const PwFailure *failure,
                          bool is_final)
{
    if (share->streak != host->streak) {
        *share = (PwStreakShare){.streak = host->streak, .is_first = host->failing == 0};
        host->failing++;
    }
    share->failures++;
    share->stalls += failure->fault == PW_FAULT_STALLED;
    if (failure->fault == PW_FAULT_BARRED || failure->retry_after > PW_RETRY_AFTER_LIMIT)
        return true;
    if (failure->fault == PW_FAULT_NO_CONNECTION)
        return is_final && share->failures >= failure->count;
    bool is_suspect = host->failing >= (host->has_answered ? SUSPECT_IF_KNOWN : SUSPECT_IF_NEW);
    return is_suspect && (is_final || share->stalls >= MOST_STALLS);
}

bool pw_host_is_swamped(const PwHost *host)
{
    return host->failing >= SUSPECT_IF_KNOWN && host->retrying > 0;
}
