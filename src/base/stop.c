#include "base/stop.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught;

static void on_signal(int number)
{
    caught = number;
}

void pw_stop_catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A closed socket or a file size limit is an error to report, not a reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool pw_stop_requested(void)
{
    return caught != 0;
}

bool pw_stop_check(GError **error)
{
    return !pw_stop_requested() ||
           pw_fail(error, PW_ERROR_STOPPED, "interrupted by %s; the next run goes on from here",
                   caught == SIGINT ? "SIGINT" : "SIGTERM");
}
