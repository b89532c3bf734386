#include "resolve/dependency.h"

PwDependency *pw_dependency_new(const PwDependency *fields)
{
    PwDependency *dependency = g_memdup2(fields, sizeof *fields);
    dependency->references = 1;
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

char *pw_dependency_describe_chain(const PwDependency *dependency)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (; dependency->via; dependency = dependency->via)
        g_ptr_array_add(steps, (void *)dependency);
    GString *text = g_string_new(NULL);
    if (!dependency->pin->only || !steps->len)
        g_string_printf(text, "%s: %s%s", dependency->pin->place,
                        dependency->is_constraint ? "constraint " : "",
                        dependency->requirement->text);
    for (unsigned i = steps->len; i-- > 0;) {
        const PwDependency *step = steps->pdata[i];
        g_string_append_printf(text, "%s%s %s needs %s", text->len ? " → " : "",
                               step->parent->project, pw_version_text(step->parent->version),
                               step->requirement->text);
    }
    return g_string_free(text, false);
}
