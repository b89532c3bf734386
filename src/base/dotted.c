#include "base/dotted.h"

#include <glib.h>

#define MOST_DIGITS 9

bool pw_dotted_is_valid(const char *text)
{
    for (;; text++) {
        size_t digits = strspn(text, "0123456789");
        text += digits;
        if (digits == 0 || digits > MOST_DIGITS || *text != '.')
            return digits > 0 && digits <= MOST_DIGITS && !*text;
    }
}

static guint64 next_number(const char **at)
{
    guint64 number = g_ascii_strtoull(*at, NULL, 10);
    *at += strcspn(*at, ".");
    *at += **at == '.';
    return number;
}

int pw_dotted_compare(const char *a, const char *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    while (*a || *b) {
        guint64 left = next_number(&a), right = next_number(&b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

const char *pw_dotted_max(const char *a, const char *b)
{
    return pw_dotted_compare(a, b) >= 0 ? a : b;
}
