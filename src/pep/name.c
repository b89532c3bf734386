#include "pep/name.h"

#include "base/text.h"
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

char **pw_name_set(GPtrArray *names)
{
    pw_text_sort(names);
    char **set = g_new0(char *, names->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < names->len; i++)
        if (count == 0 || !g_str_equal(set[count - 1], names->pdata[i]))
            set[count++] = g_steal_pointer(&names->pdata[i]);
    g_ptr_array_set_free_func(names, g_free);
    g_ptr_array_unref(names);
    return set;
}
