#include "input/version_range.h"

#include "pep/scan.h"

#define OPERATOR_SIGNS "<>=!~^"

/* "^" lets no number change up to the first that is not 0, and "~" not the first two. */
static bool append_span(GString *specifier, char sign, const char *text)
{
    g_autoptr(PwVersion) version = pw_version_parse(text, NULL);
    if (!version)
        return false;
    unsigned last = (unsigned)pw_version_length(version) - 1, fixed = 0;
    while (fixed < last && (sign == '^' ? pw_version_part(version, fixed) == 0 : fixed < 1))
        fixed++;
    g_string_append_printf(specifier, ">=%s,<", text);
    for (unsigned i = 0; i <= fixed; i++)
        g_string_append_printf(specifier, "%s%" G_GUINT64_FORMAT, i ? "." : "",
                               pw_version_part(version, i) + (i == fixed));
    return true;
}

char *pw_version_range_specifier(const char *range)
{
    g_autoptr(GString) specifier = g_string_new(NULL);
    while (*(range += strspn(range, ", "))) {
        g_autofree char *sign = g_strndup(range, strspn(range, OPERATOR_SIGNS));
        range += strlen(sign);
        pw_scan_blanks(&range);
        g_autofree char *version = g_strndup(range, strcspn(range, ", "));
        range += strlen(version);
        if (g_str_equal(version, "*"))
            continue;
        g_string_append(specifier, specifier->len ? "," : "");
        if (!g_str_equal(sign, "^") && !g_str_equal(sign, "~"))
            g_string_append_printf(specifier, "%s%s",
                                   !*sign || g_str_equal(sign, "=") ? "==" : sign, version);
        else if (!append_span(specifier, *sign, version))
            return NULL;
    }
    g_autoptr(PwSpecifier) parsed = pw_specifier_parse(specifier->str, NULL);
    return parsed ? g_strdup(pw_specifier_text(parsed)) : NULL;
}

static void append_clauses(GString *marker, const char *specifier)
{
    g_auto(GStrv) clauses = g_strsplit(specifier, ",", -1);
    for (char **clause = clauses; *clause; clause++) {
        int length = (int)strspn(*clause, OPERATOR_SIGNS);
        const char *version = *clause + length;
        /* Whoever writes "3.11" or "==3.11" means all its patch releases. */
        bool is_minor = g_str_has_prefix(*clause, "==") && !strchr(version, '*') &&
                        strchr(version, '.') == strrchr(version, '.');
        g_string_append_printf(marker, "%spython_full_version %.*s '%s%s'",
                               clause > clauses ? " and " : "", length, *clause, version,
                               is_minor ? ".*" : "");
    }
}

char *pw_python_range_marker(const char *range)
{
    if (!range)
        return NULL;
    g_autoptr(GString) marker = g_string_new(NULL);
    g_auto(GStrv) alternatives = g_strsplit(range, "|", -1);
    for (char **alternative = alternatives; *alternative; alternative++) {
        if (!**alternative)
            continue;
        g_autofree char *specifier = pw_version_range_specifier(*alternative);
        if (!specifier || !*specifier)
            return g_steal_pointer(&specifier);
        g_string_append(marker, marker->len ? " or " : "(");
        append_clauses(marker, specifier);
    }
    g_string_append(marker, marker->len ? ")" : "");
    g_autoptr(PwMarker) parsed = pw_marker_parse(marker->str, NULL);
    return parsed || !marker->len ? g_strdup(marker->str) : NULL;
}

char *pw_python_range_read(PwDocument *document, const json_t *table, const char *key)
{
    const char *range = pw_document_text(document, table, key);
    char *marker = pw_python_range_marker(range);
    if (range && !marker)
        pw_document_fail(document, json_object_get(table, key),
                         "'%s' must be a range of versions, such as >=3.10", key);
    return marker;
}
