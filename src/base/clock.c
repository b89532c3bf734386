#include "base/clock.h"

#include <time.h>

char *pw_clock_format(gint64 unix_seconds)
{
    char text[64];
    struct tm parts;
    time_t time = (time_t)unix_seconds;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts));
    return g_strdup(text);
}

gint64 pw_clock_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

char *pw_clock_now(void)
{
    return pw_clock_format(pw_clock_seconds());
}

gint64 pw_clock_parse(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return time ? g_date_time_to_unix(time) : -1;
}

gint64 pw_clock_of_thread(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

PwBoot pw_clock_boot(void)
{
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    gint64 booted_at = g_get_real_time() - uptime.tv_sec * G_USEC_PER_SEC - uptime.tv_nsec / 1000;
    PwBoot boot = {.booted_at = booted_at / G_USEC_PER_SEC};
    g_autofree char *id = NULL;
    if (g_file_get_contents("/proc/sys/kernel/random/boot_id", &id, NULL, NULL))
        g_strlcpy(boot.id, g_strstrip(id), sizeof boot.id);
    return boot;
}
