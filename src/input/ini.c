#include "input/ini.h"

#include "input/lines.h"

#define BLANKS " \t"
#define ITEM_SEPARATORS BLANKS ","
#define WORD_SEPARATORS ITEM_SEPARATORS "\"'"
#define KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

typedef struct {
    PwIniPlace place;
    GPtrArray *sections;
    GHashTable *by_title;
    PwIniSection *section; /* the last one, or NULL */
    PwIniEntry *entry;     /* its last one, or NULL */
} Parser;

bool pw_ini_fail(GError **error, PwIniPlace place, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    return pw_fail(error, PW_ERROR_USAGE, "%s:%u: %s", place.file, place.line, message);
}

bool pw_ini_fail_at(GError **error, PwIniPlace place)
{
    return pw_fail_prefix(error, "%s:%u", place.file, place.line);
}

static void clear_text(void *data)
{
    g_free(((PwIniText *)data)->text);
}

static GArray *texts_new(void)
{
    GArray *texts = g_array_new(false, false, sizeof(PwIniText));
    g_array_set_clear_func(texts, clear_text);
    return texts;
}

static void add_text(GArray *texts, PwIniPlace place, const char *start, size_t length)
{
    PwIniText text = {place, g_strndup(start, length)};
    g_array_append_val(texts, text);
}

static void free_entry(void *data)
{
    PwIniEntry *entry = data;
    g_free(entry->key);
    g_array_unref(entry->lines);
    g_free(entry);
}

static void free_section(void *data)
{
    PwIniSection *section = data;
    g_free(section->kind);
    g_free(section->name);
    g_ptr_array_unref(section->entries);
    g_hash_table_unref(section->by_key);
    g_free(section);
}

/* If a quote opens at `at`, the one that closes it; else NULL. */
static const char *closing_quote(const char *at)
{
    return *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
}

static char *unquoted(const char *text)
{
    const char *close = closing_quote(text);
    return close && !close[1] ? g_strndup(text + 1, (size_t)(close - text - 1)) : g_strdup(text);
}

static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        const char *before = at > line ? at - 1 : " ";
        if ((*at == '#' || *at == ';') && strchr(BLANKS, *before)) {
            *at = '\0';
            return;
        }
        const char *close = strchr(ITEM_SEPARATORS "=", *before) ? closing_quote(at) : NULL;
        if (close)
            at += close - at;
    }
}

static PwIniSection *section_new(PwIniPlace place, char *title)
{
    size_t kind_length = strcspn(title, BLANKS);
    const char *name = g_strchug(title + kind_length + (title[kind_length] != '\0'));
    PwIniSection *section = g_new(PwIniSection, 1);
    *section = (PwIniSection){
        .place = place,
        .kind = g_ascii_strdown(title, (gssize)kind_length),
        .name = *name ? unquoted(name) : NULL,
        .entries = g_ptr_array_new_with_free_func(free_entry),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return section;
}

static bool read_title(Parser *parser, char *line, GError **error)
{
    if (!g_str_has_suffix(line, "]"))
        return pw_ini_fail(error, parser->place, "a section's title must end its line with ']'");
    if (strstr(line, "://"))
        return pw_ini_fail(error, parser->place, "a section's title takes a name, not a URL");
    line[strlen(line) - 1] = '\0';
    parser->section = section_new(parser->place, g_strstrip(line + 1));
    parser->entry = NULL;
    g_ptr_array_add(parser->sections, parser->section);
    g_autofree char *title = g_strjoin(" ", parser->section->kind, parser->section->name, NULL);
    const PwIniSection *earlier = g_hash_table_lookup(parser->by_title, title);
    if (earlier)
        return pw_ini_fail(error, parser->place,
                           "the section [%s] is repeated; merge it into the one on line %u", title,
                           earlier->place.line);
    g_hash_table_insert(parser->by_title, g_steal_pointer(&title), parser->section);
    return true;
}

static void extend_value(Parser *parser, const char *text)
{
    text += strspn(text, BLANKS);
    if (*text)
        add_text(parser->entry->lines, parser->place, text, strlen(text));
}

static bool read_entry(Parser *parser, const char *line, GError **error)
{
    g_autofree char *key = g_ascii_strdown(line, (gssize)strspn(line, KEY_CHARACTERS));
    if (!parser->section)
        return pw_ini_fail(error, parser->place,
                           "the key '%s' comes before any section; put [mirror] above it", key);
    const PwIniEntry *earlier = pw_ini_find(parser->section, key);
    if (earlier)
        return pw_ini_fail(error, parser->place,
                           "the key '%s' is repeated; it is already set on line %u", key,
                           earlier->place.line);
    parser->entry = g_new(PwIniEntry, 1);
    *parser->entry = (PwIniEntry){parser->place, g_steal_pointer(&key), texts_new()};
    g_ptr_array_add(parser->section->entries, parser->entry);
    g_hash_table_insert(parser->section->by_key, parser->entry->key, parser->entry);
    extend_value(parser, strchr(line, '=') + 1);
    return true;
}

static bool is_entry(const char *line)
{
    const char *key_end = line + strspn(line, KEY_CHARACTERS);
    return key_end > line && key_end[strspn(key_end, BLANKS)] == '=';
}

/* A title or a key stays one when it is indented, so that it is never taken for part of a list. */
static bool read_line(Parser *parser, char *line, GError **error)
{
    bool indented = *line == ' ' || *line == '\t';
    cut_comment(line);
    g_strstrip(line);
    if (!*line)
        return true;
    if (*line == '[')
        return read_title(parser, line, error);
    if (is_entry(line))
        return read_entry(parser, line, error);
    if (!indented || !parser->entry)
        return pw_ini_fail(error, parser->place,
                           "expected 'key = value' or '[section]'\n"
                           "a line that continues a list is indented, and a comment starts with #");
    extend_value(parser, line);
    return true;
}

GPtrArray *pw_ini_parse(GBytes *content, const char *file, GError **error)
{
    g_autofree char *text = pw_lines_clean(content, file, error);
    if (!text)
        return NULL;
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(free_section);
    g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {.place = {file, 1}, .sections = sections, .by_title = by_title};
    for (char *rest = text, *line; (line = pw_lines_next(&rest)); parser.place.line++)
        if (!read_line(&parser, line, error))
            return NULL;
    return g_steal_pointer(&sections);
}

const PwIniEntry *pw_ini_find(const PwIniSection *section, const char *key)
{
    return section ? g_hash_table_lookup(section->by_key, key) : NULL;
}

/* A stray quote would otherwise become part of a path. */
static bool check_quotes(const char *at, PwIniPlace place, GError **error)
{
    if (g_str_has_prefix(at, "\u201c") || g_str_has_prefix(at, "\u2018"))
        return pw_ini_fail(error, place, "these are curly quotes; use straight ones, or none");
    const char *close = closing_quote(at);
    if (close ? !strchr(ITEM_SEPARATORS, close[1]) : *at == '"' || *at == '\'')
        return pw_ini_fail(error, place, "a quote opens here, but none closes the value");
    return true;
}

static bool check_one_line(const PwIniEntry *entry, GError **error)
{
    if (entry->lines->len == 0)
        return pw_ini_fail(error, entry->place, "%s has no value; give one, or remove the line",
                           entry->key);
    return entry->lines->len == 1 ||
           pw_ini_fail(error, g_array_index(entry->lines, PwIniText, 1).place,
                       "this indented line continues %s, which takes one value, not a list",
                       entry->key);
}

char *pw_ini_value(const PwIniEntry *entry, GError **error)
{
    if (!check_one_line(entry, error))
        return NULL;
    const PwIniText *line = &g_array_index(entry->lines, PwIniText, 0);
    if (!check_quotes(line->text, line->place, error))
        return NULL;
    const char *close = closing_quote(line->text);
    if (close && (close[1] || close == line->text + 1)) {
        pw_ini_fail(error, line->place, "%s takes one value, with nothing outside its quotes",
                    entry->key);
        return NULL;
    }
    return unquoted(line->text);
}

static bool split_line(const PwIniText *line, GArray *items, GError **error)
{
    for (const char *at = line->text; *(at += strspn(at, ITEM_SEPARATORS));) {
        if (!check_quotes(at, line->place, error))
            return false;
        const char *close = closing_quote(at);
        const char *start = close ? at + 1 : at;
        size_t length = close ? (size_t)(close - start) : strcspn(at, ITEM_SEPARATORS);
        if (length > 0)
            add_text(items, line->place, start, length);
        at = close ? close + 1 : at + length;
    }
    return true;
}

GArray *pw_ini_items(const PwIniEntry *entry, GError **error)
{
    g_autoptr(GArray) items = texts_new();
    for (unsigned i = 0; i < entry->lines->len; i++)
        if (!split_line(&g_array_index(entry->lines, PwIniText, i), items, error))
            return NULL;
    return g_steal_pointer(&items);
}

GArray *pw_ini_words(const PwIniEntry *entry)
{
    GArray *words = texts_new();
    PW_FOREACH_VALUE(const PwIniText, line, entry->lines) {
        for (const char *at = line->text; *(at += strspn(at, WORD_SEPARATORS));) {
            size_t length = strcspn(at, WORD_SEPARATORS);
            add_text(words, line->place, at, length);
            at += length;
        }
    }
    return words;
}
