#include "pep/name.h"

#include "pep/scan.h"

char *pw_name_normalize(const char *name)
{
    char *normal = g_malloc(strlen(name) + 1);
    char *out = normal;
    for (; *name; name++) {
        if (!pw_scan_is_separator(*name))
            *out++ = g_ascii_tolower(*name);
        else if (!pw_scan_is_separator(name[1]))
            *out++ = '-';
    }
    *out = '\0';
    return normal;
}

bool pw_name_is_valid(const char *name)
{
    const char *end = name;
    while (g_ascii_isalnum(*end) || pw_scan_is_separator(*end))
        end++;
    return !*end && g_ascii_isalnum(*name) && g_ascii_isalnum(end[-1]);
}
