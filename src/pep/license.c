#include "pep/license.h"

#include "base/text.h"

/* In characters. Many projects put the whole text of their licence in the field. */
#define LONGEST_NAME 100
#define LONGEST_TEXT 200

static char *from_classifiers(const GPtrArray *classifiers)
{
    GPtrArray *names = g_ptr_array_new();
    PW_FOREACH(const char, classifier, classifiers) {
        if (!g_str_has_prefix(classifier, "License ::"))
            continue;
        g_autofree char *name = g_strstrip(g_strdup(g_strrstr(classifier, "::") + strlen("::")));
        if (*name && !g_str_equal(name, "OSI Approved"))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_auto(GStrv) sorted = pw_text_sorted_set(names);
    return *sorted ? g_strjoinv("; ", sorted) : NULL;
}

/* With single spaces, and cut to a length that a second pass leaves as it is. */
static char *shorten(const char *text)
{
    GString *line = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at) || !g_ascii_isspace(at[1]))
            g_string_append_c(line, g_ascii_isspace(*at) ? ' ' : *at);
    if (g_utf8_strlen(line->str, -1) > LONGEST_TEXT) {
        g_string_truncate(line, g_utf8_offset_to_pointer(line->str, LONGEST_TEXT - 1) - line->str);
        g_string_append(line, "…");
    }
    return g_string_free(line, false);
}

char *pw_license_describe(const char *field, const GPtrArray *classifiers)
{
    /* Old setuptools writes this where the author gave nothing. */
    field = field && g_ascii_strcasecmp(field, "UNKNOWN") != 0 ? field : NULL;
    bool is_name = field && g_utf8_strlen(field, -1) <= LONGEST_NAME;
    g_autofree char *classified = is_name || !classifiers ? NULL : from_classifiers(classifiers);
    return classified || field ? shorten(classified ?: field) : NULL;
}
