#include "input/pin_text.h"

#include "input/lines.h"

#define BLANKS " \t\f"

PwPinCursor pw_pin_cursor_start(char *text)
{
    return (PwPinCursor){.rest = text,
                         .next = 1,
                         .text = g_string_new(NULL),
                         .joints = g_array_new(false, false, sizeof(size_t))};
}

void pw_pin_cursor_clear(PwPinCursor *cursor)
{
    g_string_free(cursor->text, true);
    g_array_unref(cursor->joints);
}

/* Returns whether the next line continues this one. */
static bool append_line(PwPinCursor *cursor, const char *line)
{
    bool is_comment = line[strspn(line, BLANKS)] == '#';
    bool continues = !is_comment && g_str_has_suffix(line, "\\");
    if (is_comment && cursor->text->len > 0)
        g_string_append_c(cursor->text, ' ');
    g_string_append_len(cursor->text, line, (gssize)strlen(line) - continues);
    cursor->next++;
    return continues;
}

bool pw_pin_cursor_next(PwPinCursor *cursor)
{
    const char *line = pw_lines_next(&cursor->rest);
    if (!line)
        return false;
    cursor->number = cursor->next;
    g_string_truncate(cursor->text, 0);
    g_array_set_size(cursor->joints, 0);
    while (append_line(cursor, line) && (line = pw_lines_next(&cursor->rest)))
        g_array_append_val(cursor->joints, cursor->text->len);
    return true;
}

unsigned pw_pin_cursor_line(const PwPinCursor *cursor, const char *position)
{
    size_t offset = (size_t)(position - cursor->text->str);
    unsigned passed = 0, ahead = cursor->joints->len;
    while (passed < ahead) {
        unsigned middle = passed + (ahead - passed) / 2;
        if (g_array_index(cursor->joints, size_t, middle) <= offset)
            passed = middle + 1;
        else
            ahead = middle;
    }
    return cursor->number + passed;
}

/* The first word that starts with `c`, or NULL. */
static char *find_word(char *text, char c)
{
    char *at = text;
    for (; *at; at++)
        if (*at == c && (at == text || g_ascii_isspace(at[-1])))
            return at;
    return NULL;
}

char *pw_pin_text_comment(char *line)
{
    return find_word(line, '#');
}

char *pw_pin_text_trim(char *text)
{
    text = g_strchomp(text + strspn(text, BLANKS));
    char *close = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (!close || (close[1] && !g_str_equal(close + 1, ",")))
        return text;
    *close = '\0';
    return g_strchomp(text + 1 + strspn(text + 1, BLANKS));
}

char *pw_pin_text_options(char *text)
{
    char *options = find_word(text, '-');
    return options ? options : text + strlen(text);
}

/* The value of the ${NAME} at `at`, or NULL. As for pip, an empty variable counts as unset. */
static const char *variable_at(const char *at, size_t *length)
{
    if (at[0] != '$' || at[1] != '{')
        return NULL;
    const char *start = at + strlen("${");
    g_autofree char *name = g_strndup(start, strspn(start, G_CSET_A_2_Z G_CSET_DIGITS "_"));
    const char *value = start[strlen(name)] == '}' ? g_getenv(name) : NULL;
    *length = strlen(name) + strlen("${}");
    return value && *value ? value : NULL;
}

char *pw_pin_text_expand(const char *text, size_t *room)
{
    if (!strchr(text, '$'))
        return g_strdup(text);
    g_autoptr(GString) expanded = g_string_new(NULL);
    while (*text) {
        size_t length;
        const char *value = variable_at(text, &length);
        if (!value) {
            g_string_append_c(expanded, *text++);
            continue;
        }
        if (strlen(value) > *room)
            return NULL;
        *room -= strlen(value);
        g_string_append(expanded, value);
        text += length;
    }
    return g_string_free(g_steal_pointer(&expanded), false);
}

static bool is_scheme_end(const char *at)
{
    return at[0] == ':' && at[1] == '/' && at[2] == '/';
}

/* The "@" after the credentials that start at `at`, or `at` if there are none. An "@" in the path
 * counts after a ":", since a password may hold a "/" that nobody escaped. */
static const char *skip_credentials(const char *at)
{
    const char *end = at;
    bool in_path = false, has_password = false;
    for (; *at && !g_ascii_isspace(*at) && !is_scheme_end(at); at++) {
        in_path = in_path || *at == '/';
        has_password = has_password || (*at == ':' && !in_path);
        if (*at == '@' && (!in_path || has_password))
            end = at;
    }
    return end;
}

char *pw_pin_text_redact(const char *text)
{
    GString *shown = g_string_new(NULL);
    while (*text) {
        if (!is_scheme_end(text)) {
            g_string_append_c(shown, *text++);
            continue;
        }
        const char *authority = text + strlen("://");
        text = skip_credentials(authority);
        g_string_append(shown, text > authority ? "://****" : "://");
    }
    return g_string_free(shown, false);
}
