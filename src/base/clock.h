/* Times are ISO 8601 in UTC, such as "2026-01-31T12:00:00Z", so they sort as text. */
#pragma once

#include <glib.h>

#define PW_SECONDS_A_DAY ((gint64)24 * 60 * 60)

/* The present, in Unix seconds. */
gint64 pw_clock_seconds(void);
char *pw_clock_format(gint64 unix_seconds);
char *pw_clock_now(void);
/* Unix seconds; -1 if `text` is NULL or no ISO 8601 time. */
gint64 pw_clock_parse(const char *text);
/* Microseconds that the calling thread has computed. A busy machine does not move it. */
gint64 pw_clock_of_thread(void);

/* Lets us measure time across a jump of the clock: the uptime of one boot never jumps. */
typedef struct {
    char id[40]; /* differs for each boot; "" if it is not known */
    gint64
        booted_at; /* the clock less the uptime, in Unix seconds; it moves when the clock jumps */
} PwBoot;

PwBoot pw_clock_boot(void);
