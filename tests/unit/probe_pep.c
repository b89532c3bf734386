#include "probe.h"

#include "pep/filename.h"
#include "pep/requirement.h"
#include "pep/tags.h"

/* VERSION */
json_t *ask_version(const json_t *question, GError **error)
{
    g_autoptr(PwVersion) version = pw_version_parse(argument(question, 1), error);
    if (!version)
        return NULL;
    return json_pack("[sbs?]", pw_version_text(version), pw_version_is_prerelease(version),
                     pw_version_local(version));
}

/* VERSION VERSION */
json_t *ask_compare(const json_t *question, GError **error)
{
    g_autoptr(PwVersion) a = pw_version_parse(argument(question, 1), error);
    g_autoptr(PwVersion) b = a ? pw_version_parse(argument(question, 2), error) : NULL;
    return b ? json_integer(pw_version_compare(a, b)) : NULL;
}

/* SPECIFIER VERSION */
json_t *ask_specifier(const json_t *question, GError **error)
{
    g_autoptr(PwSpecifier) specifier = pw_specifier_parse(argument(question, 1), error);
    g_autoptr(PwVersion) version =
        specifier ? pw_version_parse(argument(question, 2), error) : NULL;
    if (!version)
        return NULL;
    return json_pack("[bb]", pw_specifier_contains(specifier, version),
                     pw_specifier_names_prerelease(specifier));
}

static const char *field(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static PwEnvironment environment_of(const json_t *values)
{
    PwEnvironment environment = {
        .implementation_name = field(values, "implementation_name"),
        .os_name = field(values, "os_name"),
        .platform_machine = field(values, "platform_machine"),
        .platform_python_implementation = field(values, "platform_python_implementation"),
        .platform_system = field(values, "platform_system"),
        .platform_version = field(values, "platform_version"),
        .sys_platform = field(values, "sys_platform"),
    };
    g_strlcpy(environment.platform_release, field(values, "platform_release"),
              sizeof environment.platform_release);
    g_strlcpy(environment.python_version, field(values, "python_version"),
              sizeof environment.python_version);
    g_strlcpy(environment.python_full_version, field(values, "python_full_version"),
              sizeof environment.python_full_version);
    return environment;
}

/* MARKER {VARIABLE: VALUE} */
json_t *ask_marker(const json_t *question, GError **error)
{
    g_autoptr(PwMarker) marker = pw_marker_parse(argument(question, 1), error);
    if (!marker)
        return NULL;
    const json_t *values = json_array_get(question, 2);
    PwEnvironment environment = environment_of(values);
    PwMarkerResult result = pw_marker_evaluate(marker, &environment, field(values, "extra"));
    return json_pack("[so]", pw_marker_text(marker),
                     result == PW_MARKER_UNDEFINED ? json_null()
                                                   : json_boolean(result == PW_MARKER_TRUE));
}

/* REQUIREMENT */
json_t *ask_requirement(const json_t *question, GError **error)
{
    g_autoptr(PwRequirement) parsed = pw_requirement_parse(argument(question, 1), error);
    if (!parsed)
        return NULL;
    return json_pack("[ssoss?s?]", parsed->name, parsed->project, strings(parsed->extras),
                     pw_specifier_text(parsed->specifier), parsed->url,
                     parsed->marker ? pw_marker_text(parsed->marker) : NULL);
}

/* FILENAME */
json_t *ask_filename(const json_t *question, GError **error)
{
    g_autoptr(PwFilename) parsed = pw_filename_parse(argument(question, 1), error);
    if (!parsed)
        return NULL;
    return json_pack("[sss?s?]", parsed->project, pw_version_text(parsed->version), parsed->build,
                     parsed->tags);
}

/* PLATFORM PYTHON TAGS */
json_t *ask_tags(const json_t *question, GError **error)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(argument(question, 1), error);
    PwPython python;
    if (!platform || !pw_python_parse(argument(question, 2), &python, error))
        return NULL;
    return json_boolean(pw_tags_run_on(argument(question, 3), platform, &python));
}

/* PLATFORM PYTHON */
json_t *ask_environment(const json_t *question, GError **error)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(argument(question, 1), error);
    PwPython python;
    if (!platform || !pw_python_parse(argument(question, 2), &python, error))
        return NULL;
    PwEnvironment seen = pw_platform_environment(platform, &python, 4);
    return json_pack("[sssssss]", seen.os_name, seen.sys_platform, seen.platform_system,
                     seen.platform_machine, seen.platform_release, seen.python_version,
                     seen.python_full_version);
}
