#include "net/retry.h"

#define FIRST_DELAY 0.25
#define LONGEST_DELAY 30.0

PwFault pw_fault_of_status(long status)
{
    if (status == 200 || status == 203 || status == 206 || status == 304)
        return PW_FAULT_NONE;
    if (status == 404 || status == 410)
        return PW_FAULT_NOT_FOUND;
    return status == 408 || status == 429 || status >= 500 ? PW_FAULT_BUSY : PW_FAULT_REFUSED;
}

static bool may_pass(PwFault fault)
{
    return fault == PW_FAULT_NO_CONNECTION || fault == PW_FAULT_STALLED || fault == PW_FAULT_CUT ||
           fault == PW_FAULT_BUSY;
}

double pw_retry_delay(const PwFailure *failure, unsigned retries, double jitter)
{
    if (!may_pass(failure->fault) || failure->count > retries ||
        failure->retry_after > PW_RETRY_AFTER_LIMIT)
        return PW_RETRY_NEVER;
    double ceiling = failure->fault == PW_FAULT_BUSY ? 2 * FIRST_DELAY : FIRST_DELAY;
    for (unsigned i = 1; i < failure->count && ceiling < LONGEST_DELAY; i++)
        ceiling = MIN(2 * ceiling, LONGEST_DELAY);
    return MAX(ceiling * (1 + jitter) / 2, (double)failure->retry_after);
}
