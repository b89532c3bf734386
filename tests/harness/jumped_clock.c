/* Preloaded, moves the time of day by $CLOCK_JUMP seconds and leaves the uptime, as `date -s` does.
 * libfaketime cannot serve: it deadlocks as jemalloc starts. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    const char *jump = clock == CLOCK_REALTIME ? getenv("CLOCK_JUMP") : NULL;
    if (jump)
        now->tv_sec += strtol(jump, NULL, 10);
    return result;
}

int gettimeofday(struct timeval *now, void *zone __attribute__((unused)))
{
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
