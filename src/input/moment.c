#include "input/moment.h"

#include "base/clock.h"
#include "input/values.h"

#define DATE "2026-01-31"
#define MINUTE DATE "T12:00"

/* GLib reads a time only with its seconds. */
static char *with_seconds(const char *text, PwBareDate bare_date)
{
    GString *full = g_string_new(text);
    g_string_ascii_up(full);
    if (full->len == strlen(DATE))
        g_string_append(full, bare_date == PW_END_OF_DAY ? "T23:59:59" : "T00:00:00");
    else if (full->len >= strlen(MINUTE) && full->str[strlen(MINUTE)] != ':')
        g_string_insert(full, strlen(MINUTE), ":00");
    return g_string_free(full, false);
}

char *pw_moment_parse(const char *text, PwBareDate bare_date, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    gint64 age = 0;
    if (pw_value_duration(trimmed, &age, NULL) && age)
        return pw_clock_format(MAX(pw_clock_seconds() - age, 0));
    g_autofree char *full = with_seconds(trimmed, bare_date);
    gint64 time = pw_clock_parse(full);
    if (time >= 0)
        return pw_clock_format(time);
    pw_fail(error, PW_ERROR_USAGE,
            "'%s' is no date\ngive one such as " DATE " or " MINUTE
            ", in UTC, or an age such as 7d",
            text);
    return NULL;
}
