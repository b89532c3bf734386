/* A point in time, as a command line gives it. */
#pragma once

#include "base/error.h"

typedef enum {
    PW_START_OF_DAY,
    PW_END_OF_DAY,
} PwBareDate;

/* Reads "2026-01-31", "2026-01-31T12:00", the same with seconds or an offset, or an age such as
 * "7d". Gives a time as base/clock.h has them; NULL and PW_ERROR_USAGE for anything else. */
char *pw_moment_parse(const char *text, PwBareDate bare_date, GError **error);
