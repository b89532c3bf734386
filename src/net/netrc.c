#include "net/netrc.h"

#include "base/text.h"

#include <stdbool.h>

#define SPACES " \t\r\n"

static void free_entry(void *data)
{
    PwNetrcEntry *entry = data;
    g_free(entry->host);
    g_free(entry->user);
    g_free(entry->password);
    g_free(entry);
}

/* NULL at the end. Within double quotes, a backslash escapes the next character. */
static char *next_word(const char **at)
{
    const char *start = *at + strspn(*at, SPACES);
    if (*start != '"') {
        *at = start + strcspn(start, SPACES);
        return *start ? g_strndup(start, (size_t)(*at - start)) : NULL;
    }
    GString *word = g_string_new(NULL);
    for (*at = start + 1; **at && **at != '"'; (*at)++) {
        *at += **at == '\\' && (*at)[1];
        g_string_append_c(word, **at);
    }
    *at += **at == '"';
    return g_string_free(word, false);
}

/* A macro runs to the next empty line. */
static void skip_macro(const char **at)
{
    while (**at) {
        *at += strcspn(*at, "\n");
        *at += **at == '\n';
        if ((*at)[strspn(*at, " \t\r")] == '\n')
            return;
    }
}

static bool is(const char *word, const char *keyword)
{
    return g_ascii_strcasecmp(word, keyword) == 0;
}

static PwNetrcEntry *add_entry(GPtrArray *entries, const char *host)
{
    PwNetrcEntry *entry = g_new0(PwNetrcEntry, 1);
    entry->host = host ? g_ascii_strdown(host, -1) : NULL;
    g_ptr_array_add(entries, entry);
    return entry;
}

static void read_value(const char **at, char **slot)
{
    char *value = next_word(at);
    g_free(slot ? *slot : value);
    if (slot)
        *slot = value;
}

GPtrArray *pw_netrc_parse(const char *text)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(free_entry);
    PwNetrcEntry *entry = NULL;
    const char *at = text + pw_text_bom_size(text, strlen(text));
    for (char *word; (word = next_word(&at)); g_free(word)) {
        g_autofree char *host = is(word, "machine") ? next_word(&at) : NULL;
        if (host || is(word, "default"))
            entry = add_entry(entries, host);
        else if (*word == '#')
            at += strcspn(at, "\n");
        else if (is(word, "macdef"))
            skip_macro(&at);
        else if (is(word, "login") || is(word, "user"))
            read_value(&at, entry ? &entry->user : NULL);
        else if (is(word, "password"))
            read_value(&at, entry ? &entry->password : NULL);
        else if (is(word, "account")) /* pip takes it for want of a login */
            read_value(&at, entry && !entry->user ? &entry->user : NULL);
    }
    return entries;
}

const PwNetrcEntry *pw_netrc_find(const GPtrArray *entries, const char *host, const char *user)
{
    const PwNetrcEntry *fallback = NULL;
    for (unsigned i = 0; i < entries->len; i++) {
        const PwNetrcEntry *entry = entries->pdata[i];
        if (user && entry->user && !g_str_equal(user, entry->user))
            continue;
        if (g_strcmp0(entry->host, host) == 0)
            return entry;
        fallback = fallback || entry->host ? fallback : entry;
    }
    return fallback;
}
