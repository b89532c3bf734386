#include "pep/requirement.h"

#include "base/text.h"
#include "pep/name.h"
#include "pep/scan.h"

static void clear_requirement(void *data)
{
    PwRequirement *requirement = data;
    g_free(requirement->name);
    g_free(requirement->project);
    g_strfreev(requirement->extras);
    pw_specifier_free(requirement->specifier);
    g_free(requirement->url);
    pw_marker_free(requirement->marker);
    g_free(requirement->text);
}

PwRequirement *pw_requirement_ref(const PwRequirement *requirement)
{
    return g_atomic_rc_box_acquire((PwRequirement *)requirement);
}

void pw_requirement_unref(PwRequirement *requirement)
{
    if (requirement)
        g_atomic_rc_box_release_full(requirement, clear_requirement);
}

static char *read_name(const char **at, const char *what, GError **error)
{
    pw_scan_blanks(at);
    const char *start = *at, *end = start;
    while (g_ascii_isalnum(*end) || pw_scan_is_separator(*end))
        end++;
    if (!g_ascii_isalnum(*start) || !g_ascii_isalnum(end[-1])) {
        pw_scan_expected(error, what, start);
        return NULL;
    }
    *at = end;
    pw_scan_blanks(at);
    return g_strndup(start, (size_t)(end - start));
}

static bool read_extra_names(const char **at, GPtrArray *names, GError **error)
{
    pw_scan_blanks(at);
    for (bool more = **at != ']'; more; more = pw_scan_char(at, ',')) {
        g_autofree char *name = read_name(at, "the name of an extra", error);
        if (!name)
            return false;
        g_ptr_array_add(names, pw_name_normalize(name));
    }
    return pw_scan_char(at, ']') || pw_scan_expected(error, "',' or ']' after an extra", *at);
}

static bool read_extras(const char **at, PwRequirement *requirement, GError **error)
{
    if (!pw_scan_char(at, '[')) {
        requirement->extras = g_new0(char *, 1);
        return true;
    }
    GPtrArray *names = g_ptr_array_new();
    bool read = read_extra_names(at, names, error);
    requirement->extras = pw_text_sorted_set(names);
    pw_scan_blanks(at);
    return read;
}

static bool read_url(const char **at, PwRequirement *requirement, GError **error)
{
    pw_scan_blanks(at);
    size_t length = strcspn(*at, " \t\n\v\f\r");
    if (length == 0)
        return pw_scan_expected(error, "a URL after '@'", *at);
    requirement->url = g_strndup(*at, length);
    requirement->specifier = pw_specifier_parse("", NULL);
    *at += length;
    return true;
}

static bool read_versions(const char **at, PwRequirement *requirement, GError **error)
{
    if (pw_scan_char(at, '@'))
        return read_url(at, requirement, error);
    bool enclosed = pw_scan_char(at, '(');
    pw_scan_blanks(at);
    requirement->specifier = pw_specifier_scan(at, error);
    if (!requirement->specifier)
        return false;
    return !enclosed || pw_scan_char(at, ')') || pw_scan_expected(error, "',' or ')'", *at);
}

static bool read_marker(const char *at, PwRequirement *requirement, GError **error)
{
    pw_scan_blanks(&at);
    if (!*at)
        return true;
    if (pw_scan_char(&at, ';')) {
        requirement->marker = pw_marker_parse(at, error);
        return requirement->marker != NULL;
    }
    if (requirement->url)
        return pw_fail(error, PW_ERROR_INVALID, "expected ' ;' or the end after the URL");
    bool bare = !*pw_specifier_text(requirement->specifier);
    return pw_scan_expected(
        error, bare ? "an operator such as == after the name" : "',' or ';' after the version", at);
}

static char *short_text(const PwRequirement *requirement)
{
    const char *versions = pw_specifier_text(requirement->specifier);
    if (!requirement->extras[0])
        return g_strconcat(requirement->project, versions, NULL);
    g_autofree char *extras = g_strjoinv(",", requirement->extras);
    return g_strconcat(requirement->project, "[", extras, "]", versions, NULL);
}

PwRequirement *pw_requirement_parse(const char *text, GError **error)
{
    g_autoptr(PwRequirement) requirement = g_atomic_rc_box_new0(PwRequirement);
    const char *at = text;
    requirement->name = read_name(&at, "a project's name", error);
    if (!requirement->name || !read_extras(&at, requirement, error) ||
        !read_versions(&at, requirement, error) || !read_marker(at, requirement, error))
        return NULL;
    requirement->project = pw_name_normalize(requirement->name);
    requirement->text = short_text(requirement);
    return g_steal_pointer(&requirement);
}

char *pw_requirement_format(const PwRequirement *requirement)
{
    GString *text = g_string_new(requirement->text);
    if (requirement->url)
        g_string_append_printf(text, " @ %s", requirement->url);
    if (requirement->marker) {
        g_string_append(text, requirement->url ? " ; " : "; ");
        g_string_append(text, pw_marker_text(requirement->marker));
    }
    return g_string_free(text, false);
}

PwRequirement *pw_requirement_new(const char *project, const char *extras, const char *specifier,
                                  const PwMarker *marker)
{
    g_autofree char *text =
        g_strdup_printf("%s[%s]%s%s%s", project, extras, specifier, marker ? "; " : "",
                        marker ? pw_marker_text(marker) : "");
    return pw_requirement_parse(text, NULL);
}
