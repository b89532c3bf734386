/* Times are ISO 8601 in UTC, such as "2026-01-31T12:00:00Z", so they sort as text. */
#pragma once

#include <glib.h>

char *pw_clock_format(gint64 unix_seconds);
char *pw_clock_now(void);
/* Unix seconds; -1 if `text` is NULL or no ISO 8601 time. */
gint64 pw_clock_parse(const char *text);
/* Microseconds that the calling thread has computed. A busy machine does not move it. */
gint64 pw_clock_of_thread(void);
