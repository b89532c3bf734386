#include "pep/scan.h"

#define EXCERPT_LENGTH 60

bool pw_scan_text(const char **at, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(*at, text, length) != 0)
        return false;
    *at += length;
    return true;
}

bool pw_scan_small_number(const char **at, unsigned *number)
{
    size_t digits = strspn(*at, "0123456789");
    if (digits == 0 || digits > 4 || (digits > 1 && **at == '0'))
        return false;
    for (*number = 0; digits > 0; digits--)
        *number = *number * 10 + (unsigned)(*(*at)++ - '0');
    return true;
}

char *pw_scan_excerpt(const char *text)
{
    size_t length = strnlen(text, EXCERPT_LENGTH);
    const char *scheme_end = g_strstr_len(text, (gssize)length, "://");
    if (scheme_end)
        length = (size_t)(scheme_end - text) + strlen("://");
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    return g_strconcat(valid, text[length] ? "..." : "", NULL);
}

bool pw_scan_expected(GError **error, const char *what, const char *at)
{
    if (!error)
        return false;
    if (!*at)
        return pw_fail(error, PW_ERROR_INVALID, "expected %s, found nothing", what);
    g_autofree char *excerpt = pw_scan_excerpt(at);
    return pw_fail(error, PW_ERROR_INVALID, "expected %s, found '%s'", what, excerpt);
}
