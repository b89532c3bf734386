#include "input/json_trim.h"

#include <stdbool.h>
#include <string.h>

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* `at` is the opening quote. */
static const char *skip_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *backslashes = at;
        while (backslashes[-1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            return at + 1;
    }
    return end;
}

/* Stops at the comma or bracket after the value. */
static const char *skip_value(const char *at, const char *end)
{
    for (size_t depth = 0; at < end; at = *at == '"' ? skip_string(at, end) : at + 1) {
        bool closes = *at == '}' || *at == ']';
        if (depth == 0 && (closes || *at == ','))
            break;
        depth = depth + (*at == '{' || *at == '[') - closes;
    }
    return at;
}

static bool is_among(const char *name, size_t length, const char *const *names)
{
    while (*names && (strlen(*names) != length || memcmp(*names, name, length) != 0))
        names++;
    return *names != NULL;
}

GString *pw_json_trim(const char *text, size_t size, const char *const *unused)
{
    GString *kept = g_string_sized_new(size);
    for (const char *end = text + size, *at = skip_spaces(text, end); at < end;) {
        const char *token = at, *token_end = *at == '"' ? skip_string(at, end) : at + 1;
        size_t length = (size_t)(token_end - token);
        if (length == 1)
            g_string_append_c(kept, *token);
        else
            g_string_append_len(kept, token, (gssize)length);
        at = skip_spaces(token_end, end);
        if (length > 2 && at < end && *at == ':' && is_among(token + 1, length - 2, unused)) {
            g_string_append(kept, ":0");
            at = skip_value(at + 1, end);
        }
    }
    return kept;
}
