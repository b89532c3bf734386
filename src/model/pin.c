#include "model/pin.h"

PwPin *pw_pin_new(const PwRequirement *requirement, const char *place)
{
    PwPin *pin = g_new0(PwPin, 1);
    pin->requirement = pw_requirement_ref(requirement);
    pin->place = g_strdup(place);
    return pin;
}

void pw_pin_free(PwPin *pin)
{
    pw_requirement_unref(pin->requirement);
    g_strfreev(pin->hashes);
    g_free(pin->place);
    g_free(pin->marker);
    g_free(pin->comment);
    g_free(pin);
}

static void free_line(void *data)
{
    PwPinLine *line = data;
    g_free(line->text);
    g_free(line);
}

PwPinList *pw_pin_list_new(const char *name)
{
    PwPinList *list = g_new0(PwPinList, 1);
    list->name = g_strdup(name);
    list->pins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free);
    list->constraints = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free);
    list->lines = g_ptr_array_new_with_free_func(free_line);
    list->problems = pw_problems_new();
    return list;
}

void pw_pin_list_free(PwPinList *list)
{
    g_free(list->name);
    g_ptr_array_unref(list->pins);
    g_ptr_array_unref(list->constraints);
    g_ptr_array_unref(list->lines);
    g_ptr_array_unref(list->problems);
    g_free(list);
}

void pw_pin_list_add_line(PwPinList *list, const PwPin *pin, const char *text)
{
    PwPinLine *line = g_new(PwPinLine, 1);
    *line = (PwPinLine){pin, g_strdup(text)};
    g_ptr_array_add(list->lines, line);
}
