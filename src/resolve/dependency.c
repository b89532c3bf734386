#include "resolve/dependency.h"

#define STEPS_AT_EACH_END 6

PwDependency *pw_dependency_new(const PwDependency *fields)
{
    PwDependency *dependency = g_memdup2(fields, sizeof *fields);
    dependency->references = 1;
    dependency->depth = fields->via ? fields->via->depth + 1 : 0;
    if (dependency->via)
        pw_dependency_ref(dependency->via);
    return dependency;
}

PwDependency *pw_dependency_for_pin(const PwPin *pin, bool is_constraint)
{
    return pw_dependency_new(&(PwDependency){.requirement = pin->requirement,
                                             .hashes = pin->hashes,
                                             .pin = pin,
                                             .extra = "",
                                             .is_constraint = is_constraint});
}

PwDependency *pw_dependency_ref(PwDependency *dependency)
{
    dependency->references++;
    return dependency;
}

void pw_dependency_unref(PwDependency *dependency)
{
    while (dependency && --dependency->references == 0) {
        PwDependency *via = dependency->via;
        g_free(dependency);
        dependency = via;
    }
}

GPtrArray *pw_dependency_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pw_dependency_unref);
}

bool pw_dependencies_pin_exactly(const GPtrArray *dependencies)
{
    PW_FOREACH(const PwDependency, dependency, dependencies)
        if (!dependency->parent && pw_specifier_exact(dependency->requirement->specifier))
            return true;
    return false;
}

void pw_dependency_append_step(GString *text, const PwDependency *dependency,
                               void *data G_GNUC_UNUSED)
{
    const PwCandidate *parent = dependency->parent;
    if (parent)
        g_string_append_printf(text, "%s %s needs ", parent->project,
                               pw_version_text(parent->version));
    else
        g_string_append_printf(text, "%s: %s", dependency->pin->place,
                               dependency->is_constraint ? "constraint " : "");
    g_string_append(text, dependency->requirement->text);
}

char *pw_dependency_describe_chain(const PwDependency *dependency, PwStepWriter *write, void *data)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (; dependency; dependency = dependency->via)
        g_ptr_array_add(steps, (void *)dependency);
    GString *text = g_string_new(NULL);
    for (unsigned i = steps->len; i-- > 0;) {
        const PwDependency *step = g_ptr_array_index(steps, i);
        gsize length = text->len;
        g_string_append(text, length ? " → " : "");
        write(text, step, data);
        bool is_in_middle = steps->len > 2 * STEPS_AT_EACH_END + 1 && i >= STEPS_AT_EACH_END &&
                            step->depth >= STEPS_AT_EACH_END;
        /* The step after the pin of one file names that file's release already. */
        if (is_in_middle || (i && !step->via && step->pin->only))
            g_string_truncate(text, length);
        if (is_in_middle && i == STEPS_AT_EACH_END)
            g_string_append_printf(text, " → %u more steps", steps->len - 2 * STEPS_AT_EACH_END);
    }
    return g_string_free(text, false);
}

bool pw_dependency_follows_from(const PwDependency *next, const PwDependency *asked)
{
    return !*next->extra ||
           g_strv_contains((const char *const *)asked->requirement->extras, next->extra);
}
