#include "model/target.h"

#include "base/text.h"

static bool add_platform(PwTargets *targets, const char *text, GError **error)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(text, error);
    if (!platform)
        return false;
    PW_FOREACH(const PwPlatform, known, targets->platforms)
        if (g_str_equal(pw_platform_text(known), pw_platform_text(platform)))
            return true;
    g_ptr_array_add(targets->platforms, g_steal_pointer(&platform));
    return true;
}

static bool add_python(PwTargets *targets, const char *text, GError **error)
{
    PwPython python;
    if (!pw_python_parse(text, &python, error))
        return false;
    for (unsigned i = 0; i < targets->pythons->len; i++)
        if (g_str_equal(g_array_index(targets->pythons, PwPython, i).text, python.text))
            return true;
    g_array_append_val(targets->pythons, python);
    return true;
}

static bool within_limit(const PwTargets *targets, GError **error)
{
    return MAX(targets->platforms->len, 1) * MAX(targets->pythons->len, 1) <= PW_MAX_TARGETS ||
           pw_fail(error, PW_ERROR_INVALID,
                   "platforms times pythons is past the limit of %d targets; split the index",
                   PW_MAX_TARGETS);
}

PwTargets *pw_targets_new(const char *const *platforms, const char *const *pythons, GError **error)
{
    g_autoptr(PwTargets) targets = g_new(PwTargets, 1);
    targets->platforms = g_ptr_array_new_with_free_func((GDestroyNotify)pw_platform_free);
    targets->pythons = g_array_new(false, false, sizeof(PwPython));
    for (; *platforms; platforms++)
        if (!add_platform(targets, *platforms, error) || !within_limit(targets, error))
            return NULL;
    for (; *pythons; pythons++)
        if (!add_python(targets, *pythons, error) || !within_limit(targets, error))
            return NULL;
    return g_steal_pointer(&targets);
}

void pw_targets_free(PwTargets *targets)
{
    g_ptr_array_unref(targets->platforms);
    g_array_unref(targets->pythons);
    g_free(targets);
}

unsigned pw_targets_count(const PwTargets *targets)
{
    return targets->platforms->len * targets->pythons->len;
}

const PwPlatform *pw_targets_platform(const PwTargets *targets, unsigned target)
{
    return targets->platforms->pdata[target / targets->pythons->len];
}

const PwPython *pw_targets_python(const PwTargets *targets, unsigned target)
{
    g_assert(targets->pythons->len > 0);
    return &g_array_index(targets->pythons, PwPython, target % targets->pythons->len);
}

PwTargetSet pw_targets_all(const PwTargets *targets)
{
    return pw_target_set_range(0, pw_targets_count(targets));
}

PwTargetSet pw_targets_of_platform(const PwTargets *targets, unsigned platform)
{
    return pw_target_set_range(platform * targets->pythons->len, targets->pythons->len);
}

PwTargetSet pw_targets_for_tags(const PwTargets *targets, const char *tags)
{
    PwTargetSet set = PW_NO_TARGETS;
    for (unsigned i = 0; i < pw_targets_count(targets); i++)
        if (!tags ||
            pw_tags_run_on(tags, pw_targets_platform(targets, i), pw_targets_python(targets, i)))
            pw_target_set_add(&set, i);
    return set;
}

static char *describe_platform(const PwTargets *targets, unsigned platform, PwTargetSet set)
{
    const char *name = pw_platform_text(targets->platforms->pdata[platform]);
    if (pw_target_set_equal(set, pw_targets_of_platform(targets, platform)) &&
        targets->pythons->len > 1)
        return g_strdup(name);
    g_autoptr(GPtrArray) pythons = g_ptr_array_new();
    for (unsigned i = 0; i < pw_targets_count(targets); i++)
        if (pw_target_set_has(set, i))
            g_ptr_array_add(pythons, (char *)pw_targets_python(targets, i)->text);
    g_autofree char *list = pw_text_list(pythons, G_MAXUINT);
    return g_strdup_printf("%s (Python %s)", name, list);
}

char *pw_targets_describe(const PwTargets *targets, PwTargetSet set)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        PwTargetSet here = pw_target_set_intersect(set, pw_targets_of_platform(targets, i));
        if (pw_target_set_any(here))
            g_ptr_array_add(parts, describe_platform(targets, i, here));
    }
    return pw_text_list(parts, G_MAXUINT);
}

/* NULL if the platform is in the set with every Python. */
static char *python_marker(const PwTargets *targets, unsigned platform, PwTargetSet set)
{
    PwTargetSet all = pw_targets_of_platform(targets, platform);
    if (pw_target_set_covers(set, all))
        return NULL;
    GString *text = g_string_new("(");
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        const PwPython *python = pw_targets_python(targets, i);
        if (pw_target_set_has(set, i) && pw_target_set_has(all, i))
            g_string_append_printf(text, "%spython_version == '%u.%u'", text->len > 1 ? " or " : "",
                                   python->major, python->minor);
    }
    return g_string_free(g_string_append_c(text, ')'), false);
}

char *pw_targets_marker(const PwTargets *targets, PwTargetSet set)
{
    if (pw_target_set_equal(set, pw_targets_all(targets)))
        return NULL;
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        if (!pw_target_set_overlaps(set, pw_targets_of_platform(targets, i)))
            continue;
        PwEnvironment environment =
            pw_platform_environment(targets->platforms->pdata[i], pw_targets_python(targets, 0), 0);
        g_autofree char *pythons = python_marker(targets, i, set);
        g_string_append_printf(text, "%ssys_platform == '%s' and platform_machine == '%s'%s%s",
                               text->len ? " or " : "", environment.sys_platform,
                               environment.platform_machine, pythons ? " and " : "",
                               pythons ? pythons : "");
    }
    return g_string_free(text, false);
}

static char *format_target(const PwTargets *targets, unsigned target)
{
    return g_strconcat(pw_platform_text(pw_targets_platform(targets, target)), "/",
                       pw_targets_python(targets, target)->text, NULL);
}

char *pw_targets_format(const PwTargets *targets, PwTargetSet set)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        g_autofree char *word = pw_target_set_has(set, i) ? format_target(targets, i) : NULL;
        if (word)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", word);
    }
    return g_string_free(text, false);
}

PwTargetSet pw_targets_parse(const PwTargets *targets, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    PwTargetSet set = PW_NO_TARGETS;
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        g_autofree char *word = format_target(targets, i);
        if (g_strv_contains((const char *const *)words, word))
            pw_target_set_add(&set, i);
    }
    return set;
}
