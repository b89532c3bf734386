#include "pep/name.h"

#include "pep/scan.h"

char *pw_name_normalize_in_place(char *name)
{
    char *out = name;
    for (const char *at = name; *at; at++) {
        if (!pw_scan_is_separator(*at))
            *out++ = g_ascii_tolower(*at);
        else if (!pw_scan_is_separator(at[1]))
            *out++ = '-';
    }
    *out = '\0';
    return name;
}

char *pw_name_normalize(const char *name)
{
    return pw_name_normalize_in_place(g_strdup(name));
}

bool pw_name_is_valid(const char *name)
{
    const char *end = name;
    while (g_ascii_isalnum(*end) || pw_scan_is_separator(*end))
        end++;
    return !*end && g_ascii_isalnum(*name) && g_ascii_isalnum(end[-1]);
}
