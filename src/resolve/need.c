#include "resolve/need.h"

PwNeed *pw_need_new(const PwNeed *fields)
{
    PwNeed *need = g_memdup2(fields, sizeof *fields);
    need->references = 1;
    if (need->via)
        pw_need_ref(need->via);
    return need;
}

PwNeed *pw_need_for_pin(const PwPin *pin, bool is_constraint)
{
    return pw_need_new(&(PwNeed){.requirement = pin->requirement,
                                 .hashes = pin->hashes,
                                 .pin = pin,
                                 .extra = "",
                                 .is_constraint = is_constraint});
}

PwNeed *pw_need_ref(PwNeed *need)
{
    need->references++;
    return need;
}

void pw_need_unref(PwNeed *need)
{
    while (need && --need->references == 0) {
        PwNeed *via = need->via;
        g_free(need);
        need = via;
    }
}

GPtrArray *pw_need_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pw_need_unref);
}

char *pw_need_describe_chain(const PwNeed *need)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (; need->via; need = need->via)
        g_ptr_array_add(steps, (void *)need);
    GString *text = g_string_new(NULL);
    if (!need->pin->only || !steps->len)
        g_string_printf(text, "%s: %s%s", need->pin->place,
                        need->is_constraint ? "constraint " : "", need->requirement->text);
    for (unsigned i = steps->len; i-- > 0;) {
        const PwNeed *step = steps->pdata[i];
        g_string_append_printf(text, "%s%s %s needs %s", text->len ? " → " : "",
                               step->parent->project, pw_version_text(step->parent->version),
                               step->requirement->text);
    }
    return g_string_free(text, false);
}
