#include "base/text.h"

/* Bounds the quadratic edit distance. No name that we compare comes near it. */
#define LONGEST_COMPARED 200
#define SHORTEST_PART 4

static bool is_hidden(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    return c != '\n' && (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
                         type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR);
}

size_t pw_text_bom_size(const char *text, size_t size)
{
    size_t mark = strlen("\uFEFF");
    return size >= mark && memcmp(text, "\uFEFF", mark) == 0 ? mark : 0;
}

bool pw_text_is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

char *pw_text_printable(const char *text)
{
    if (pw_text_is_plain(text))
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (is_hidden(c))
            g_string_append_printf(shown, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(shown, c);
    }
    return g_string_free(shown, false);
}

/* Two letters that have changed places are one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {0};
    size_t height = strnlen(a, LONGEST_COMPARED), width = strnlen(b, LONGEST_COMPARED);
    for (size_t i = 0; i <= height; i++) {
        size_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *before_last = rows[(i + 1) % 3];
        for (size_t j = 0; j <= width; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(last[j - 1] + differ, MIN(last[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], before_last[j - 2] + 1);
        }
    }
    return rows[height % 3][width];
}

const char *pw_text_nearest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (; known && *known; known++) {
        size_t distance = edit_distance(word, *known);
        if (distance < least) {
            least = distance;
            nearest = *known;
        }
    }
    return nearest;
}

const char *pw_text_near(const char *word, const char *const *known)
{
    const char *nearest = pw_text_nearest(word, known);
    if (nearest && edit_distance(word, nearest) <= MAX(1, strnlen(word, LONGEST_COMPARED) / 3))
        return nearest;
    for (; known && *known && strlen(word) >= SHORTEST_PART; known++)
        if (strstr(*known, word) || (strlen(*known) >= SHORTEST_PART && strstr(word, *known)))
            return *known;
    return NULL;
}

char *pw_text_nearest_line(const char *word, const char *const *known)
{
    const char *nearest = pw_text_near(word, known);
    return nearest ? g_strconcat("\nnearest: ", nearest, NULL) : g_strdup("");
}

char *pw_text_nearest_clause(const char *word, const char *const *known)
{
    const char *nearest = pw_text_near(word, known);
    return nearest ? g_strdup_printf("; the nearest is '%s'", nearest) : g_strdup("");
}

char *pw_text_list(const GPtrArray *items, unsigned most)
{
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(items->len, most); i++)
        g_string_append(g_string_append(list, i ? ", " : ""), items->pdata[i]);
    if (items->len > most)
        g_string_append_printf(list, " and %u more", items->len - most);
    return g_string_free(list, false);
}

char *pw_text_size(gint64 bytes)
{
    g_autofree char *text = g_format_size((guint64)MAX(bytes, 0));
    GString *plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    return g_string_free(plain, false);
}

const char *pw_text_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void pw_text_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

char **pw_text_sorted_set(GPtrArray *strings)
{
    pw_text_sort(strings);
    char **set = g_new0(char *, strings->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < strings->len; i++)
        if (count == 0 || !g_str_equal(set[count - 1], strings->pdata[i]))
            set[count++] = g_steal_pointer(&strings->pdata[i]);
    g_ptr_array_set_free_func(strings, g_free);
    g_ptr_array_unref(strings);
    return set;
}

GPtrArray *pw_text_sorted_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(table));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, table);
    for (void *key; g_hash_table_iter_next(&iter, &key, NULL);)
        g_ptr_array_add(keys, key);
    pw_text_sort(keys);
    return keys;
}

void pw_text_set(char **slot, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*slot);
    *slot = copy;
}
