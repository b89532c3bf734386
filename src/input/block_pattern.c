#include "input/block_pattern.h"

#include "base/text.h"
#include "input/pin_requirement.h"
#include "pep/name.h"

static size_t name_length(const char *text)
{
    return strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.*");
}

bool pw_block_pattern_is_in(const char *text)
{
    return memchr(text, '*', name_length(text)) != NULL;
}

PwPin *pw_block_pattern_parse(const char *text, const char *place, GError **error)
{
    size_t length = name_length(text);
    /* Such as a bullet that was pasted before a name. It would empty every index. */
    if (strspn(text, "*-_.") >= length) {
        pw_fail(error, PW_ERROR_INVALID, "a pattern needs a part of a name, as in corp-*");
        return NULL;
    }
    g_autofree char *plain = g_strdup(text);
    for (size_t i = 0; i < length; i++)
        if (plain[i] == '*')
            plain[i] = 'x';
    PwPin *pin = pw_pin_requirement_parse(plain, place, error);
    if (!pin) {
        g_autofree char *pattern = g_strndup(text, MIN(length, 80));
        pw_fail_prefix(error, "in the pattern %s, with an x for each *", pattern);
        return NULL;
    }
    g_autofree char *written = g_strndup(text, length);
    g_autofree char *pattern = pw_name_normalize(written);
    pw_text_set(&pin->requirement->project, pattern);
    return pin;
}
