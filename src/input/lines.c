#include "input/lines.h"

#define BYTE_ORDER_MARK 0xfeff
#define ZERO_WIDTH_SPACE 0x200b

static unsigned line_of(const char *text, const char *position)
{
    unsigned line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

/* Copies the character at `at`, which is not ASCII, and returns the new end of the output. */
static char *put_wide(char *out, const char *at)
{
    gunichar c = g_utf8_get_char(at);
    if (c == BYTE_ORDER_MARK || c == ZERO_WIDTH_SPACE)
        return out;
    return out + g_unichar_to_utf8(g_unichar_isspace(c) ? ' ' : c, out);
}

char *pw_lines_clean(GBytes *content, const char *name, GError **error)
{
    size_t size;
    const char *at = g_bytes_get_data(content, &size), *end;
    if (size == 0)
        return g_strdup("");
    if (!g_utf8_validate_len(at, size, &end)) {
        pw_fail(error, PW_ERROR_INVALID, "%s:%u: this is not UTF-8 text; save the file as UTF-8",
                name, line_of(at, end));
        return NULL;
    }
    char *text = g_malloc(size + 1), *out = text;
    for (; at < end; at = g_utf8_next_char(at)) {
        if (*at & 0x80)
            out = put_wide(out, at);
        else if (*at != '\r')
            *out++ = *at;
        else if (at + 1 == end || at[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return text;
}

char *pw_lines_next(char **rest)
{
    return *rest && **rest ? g_strchomp(strsep(rest, "\n")) : NULL;
}
