#include "model/target_markers.h"

#define LAST_PATCH 99

/* Unless the marker names a patch release such as 3.9.2, the first and the last patch are enough.
 */
static unsigned patch_step(const PwMarker *marker)
{
    for (const char *dot = strchr(pw_marker_text(marker), '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *next = dot + 1 + strspn(dot + 1, G_CSET_DIGITS);
        if (*next == '.' && next[1] >= '1' && next[1] <= '9')
            return 1;
    }
    return LAST_PATCH;
}

static bool may_hold(const PwMarker *marker, const PwPlatform *platform, const PwPython *python,
                     PwMarkerScope scope)
{
    for (unsigned patch = 0, step = patch_step(marker); patch <= LAST_PATCH; patch += step) {
        PwEnvironment environment = pw_platform_environment(platform, python, patch);
        if (pw_marker_may_hold(marker, &environment, scope))
            return true;
    }
    return false;
}

PwTargetSet pw_targets_where(const PwTargets *targets, const PwMarker *marker,
                             const char *const *extras)
{
    PwTargetSet set = PW_NO_TARGETS;
    for (unsigned i = 0; i < pw_targets_count(targets); i++)
        if (may_hold(marker, pw_targets_platform(targets, i), pw_targets_python(targets, i),
                     (PwMarkerScope){.extras = extras}))
            pw_target_set_add(&set, i);
    return set;
}

PwMinors pw_targets_minors(const PwTargets *targets)
{
    PwMinors minors = {G_MAXUINT, 0};
    PW_FOREACH_VALUE(const PwPython, python, targets->pythons) {
        minors.first = MIN(minors.first, python->minor);
        minors.last = MAX(minors.last, python->minor + PW_LATER_PYTHONS);
    }
    return minors;
}

unsigned pw_targets_first_minor(const PwTargets *targets, const PwMarker *marker,
                                const char *const *extras, unsigned start)
{
    PwMinors minors = pw_targets_minors(targets);
    for (unsigned minor = MAX(start, minors.first); minor <= minors.last; minor++)
        if (!marker || may_hold(marker, pw_targets_platform(targets, 0),
                                &(PwPython){.major = 3, .minor = minor},
                                (PwMarkerScope){extras, .is_any_platform = true}))
            return minor;
    return 0;
}

char *pw_targets_environments(const PwTargets *targets)
{
    g_autoptr(GString) platforms = g_string_new(NULL);
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        PwEnvironment environment = pw_platform_environment(
            g_ptr_array_index(targets->platforms, i), pw_targets_python(targets, 0), 0);
        g_autofree char *one =
            g_strdup_printf("sys_platform == '%s' and platform_machine == '%s'",
                            environment.sys_platform, environment.platform_machine);
        if (!strstr(platforms->str, one))
            g_string_append_printf(platforms, "%s%s", platforms->len ? " or " : "", one);
    }
    PwMinors minors = pw_targets_minors(targets);
    return g_strdup_printf(
        "(%s) and implementation_name == 'cpython' and platform_python_implementation == 'CPython' "
        "and python_version >= '3.%u' and python_version <= '3.%u'",
        platforms->str, minors.first, minors.last - PW_LATER_PYTHONS);
}
