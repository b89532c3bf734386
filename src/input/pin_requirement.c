#include "input/pin_requirement.h"

#include "input/pin_url.h"
#include "pep/scan.h"

/* A filename such as a-1-py3-none-any.whl is a valid name too, but pip takes it for a file. */
bool pw_pin_names_archive(const char *text)
{
    static const char *const suffixes[] = {".whl", ".zip",     ".tar.gz", ".tgz",
                                           ".tar", ".tar.bz2", ".tar.xz"};
    g_autofree char *name = g_strchomp(g_ascii_strdown(text, (gssize)strcspn(text, "[;")));
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(name, suffixes[i]))
            return true;
    return false;
}

static bool check_not_located(const char *text, GError **error)
{
    char first_sign = text[strcspn(text, ";@/\\")];
    bool located = *text == '.' || (first_sign && first_sign != ';') || pw_pin_names_archive(text);
    return !located ||
           pw_fail(error, PW_ERROR_INVALID,
                   "a URL or a path cannot be mirrored\n"
                   "write NAME==VERSION or NAME @ URL, or publish the wheel with `pinwheel add`");
}

static PwRequirement *parse(const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    PwRequirement *requirement = pw_requirement_parse(text, &cause);
    if (requirement)
        return requirement;
    g_autofree char *excerpt = pw_scan_excerpt(text);
    pw_fail(error, PW_ERROR_INVALID, "cannot read '%s': %s%s", excerpt, cause->message,
            strstr(text, "${") ? "\nthe environment does not set that ${VARIABLE}" : "");
    return NULL;
}

PwPin *pw_pin_requirement_parse(const char *text, const char *place, GError **error)
{
    if (!check_not_located(text, error))
        return NULL;
    const char *semicolon = text + strcspn(text, ";");
    g_autofree char *marker = g_strstrip(g_strdup(*semicolon ? semicolon + 1 : ""));
    /* pip lets nothing follow the ";". */
    g_autofree char *whole = *marker ? g_strdup(text) : g_strndup(text, (size_t)(semicolon - text));
    g_autoptr(PwRequirement) requirement = parse(g_strchomp(whole), error);
    if (!requirement)
        return NULL;
    PwPin *pin = pw_pin_new(requirement, place);
    pin->marker = *marker ? g_steal_pointer(&marker) : NULL;
    return pin;
}

PwPin *pw_pin_requirement_parse_for(const char *text, const char *place, const PwConfig *mirror,
                                    GError **error)
{
    g_autoptr(PwRequirement) located = strchr(text, '@') ? pw_requirement_parse(text, NULL) : NULL;
    return located && located->url ? pw_pin_for_url(located, place, mirror, error)
                                   : pw_pin_requirement_parse(text, place, error);
}

bool pw_pin_requirement_owns_bars(const char *line)
{
    const char *semicolon = line + strcspn(line, ";|");
    if (*semicolon != ';' || !strchr(semicolon, '|'))
        return false;
    g_autoptr(PwMarker) marker = pw_marker_parse(semicolon + 1, NULL);
    return marker != NULL;
}
