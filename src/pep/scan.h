/* What hand-written parsers share. Each moves a cursor along NUL-terminated text. */
#pragma once

#include "base/error.h"

/* Skips spaces and tabs. */
static inline void pw_scan_blanks(const char **at)
{
    while (**at == ' ' || **at == '\t')
        (*at)++;
}

/* Skips line ends and form feeds too. */
static inline void pw_scan_spaces(const char **at)
{
    while (g_ascii_isspace(**at) || **at == '\v')
        (*at)++;
}

/* Steps over `c` if it comes next. */
static inline bool pw_scan_char(const char **at, char c)
{
    if (**at != c)
        return false;
    (*at)++;
    return true;
}

static inline bool pw_scan_is_separator(char c)
{
    return c == '-' || c == '_' || c == '.';
}

/* Steps over `text` if it comes next. */
bool pw_scan_text(const char **at, const char *text);
/* A number of at most four digits, with no leading zero. */
bool pw_scan_small_number(const char **at, unsigned *number);
/* The start of `text`, fit for a message: short, and cut before a URL's credentials. */
char *pw_scan_excerpt(const char *text);
/* Fails with "expected WHAT, found 'EXCERPT'". */
bool pw_scan_expected(GError **error, const char *what, const char *at);
