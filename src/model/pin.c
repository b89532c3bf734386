#include "model/pin.h"

#include "base/digest.h"
#include "base/groups.h"
#include "base/text.h"

PwPin *pw_pin_new(const PwRequirement *requirement, const char *place)
{
    PwPin *pin = g_new0(PwPin, 1);
    pin->requirement = pw_requirement_ref(requirement);
    pin->place = g_strdup(place);
    return pin;
}

PwPin *pw_pin_for_file(PwFile *file, const char *extras)
{
    g_autofree char *text = g_strdup_printf("%s[%s]==%s", file->name->project, extras ? extras : "",
                                            pw_version_text(file->name->version));
    g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, NULL);
    PwPin *pin = pw_pin_new(requirement, file->name->text);
    pin->only = pw_file_copy(file);
    return pin;
}

void pw_pin_free(PwPin *pin)
{
    if (pin->only)
        pw_file_free(pin->only);
    pw_requirement_unref(pin->requirement);
    g_strfreev(pin->hashes);
    g_clear_pointer(&pin->files, pw_link_array_unref);
    g_free(pin->unlisted_host);
    g_free(pin->place);
    g_free(pin->marker);
    g_free(pin->comment);
    g_free(pin);
}

bool pw_pins_are_locked(const GPtrArray *pins)
{
    return pins->len && ((const PwPin *)g_ptr_array_index(pins, 0))->is_locked;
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
    list->selections = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    list->problems = pw_problems_new();
    return list;
}

void pw_pin_list_free(PwPinList *list)
{
    g_free(list->name);
    g_ptr_array_unref(list->pins);
    g_ptr_array_unref(list->constraints);
    g_ptr_array_unref(list->lines);
    g_ptr_array_unref(list->selections);
    pw_problems_unref(list->problems);
    g_free(list);
}

void pw_pin_list_add_line(PwPinList *list, const PwPin *pin, const char *text)
{
    PwPinLine *line = g_new(PwPinLine, 1);
    *line = (PwPinLine){pin, g_strdup(text)};
    g_ptr_array_add(list->lines, line);
}

GPtrArray *pw_pin_lists_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_list_free);
}

void pw_pin_lists_add_single(GPtrArray *lists, PwPin *pin)
{
    PwPinList *list = pw_pin_list_new(pin->place);
    g_ptr_array_add(list->pins, pin);
    g_ptr_array_add(lists, list);
}

bool pw_pin_lists_have_errors(const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists)
        if (pw_problems_count(list->problems, PW_SEVERITY_ERROR, NULL))
            return true;
    return false;
}

bool pw_pin_lists_are_whole(const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists)
        if (!list->pins->len)
            return false;
    return !pw_pin_lists_have_errors(lists);
}

bool pw_pin_locks(const PwPin *pin, PwFile *file)
{
    return pin->is_locked && pw_filename_matches(file->name, pin->requirement) &&
           (pin->files ? pw_link_array_find(pin->files, file->name) != NULL
                       : pw_hashes_allow(pin->hashes, file));
}

static void describe_pins(GPtrArray *lines, const GPtrArray *pins, const char *role)
{
    PW_FOREACH(const PwPin, pin, pins) {
        g_autofree char *requirement = pw_requirement_format(pin->requirement);
        g_autofree char *hashes = pin->hashes ? g_strjoinv(" ", pin->hashes) : NULL;
        g_ptr_array_add(lines, g_strjoin(" ", role, requirement, hashes, NULL));
        PW_FOREACH(const PwLink, link, hashes ? NULL : pin->files)
            g_ptr_array_add(lines, g_strjoin(" ", role, link->name->text, link->sha256, NULL));
    }
}

char *pw_pin_lists_digest(const GPtrArray *lists)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const PwPinList, list, lists) {
        describe_pins(lines, list->pins, list->prereleases ? "pre" : "pin");
        describe_pins(lines, list->constraints, "constraint");
    }
    pw_text_sort(lines);
    g_autofree char *text = pw_text_list(lines, G_MAXUINT);
    return pw_sha256(text, strlen(text));
}

bool pw_hashes_allow(char *const *hashes, PwFile *file)
{
    if (!hashes)
        return true;
    g_autofree char *sha256 = g_strconcat("sha256:", file->sha256, NULL);
    g_autofree char *other =
        g_strdelimit(g_strdup(file->validator ? file->validator : ""), "=", ':');
    return g_strv_contains((const char *const *)hashes, sha256) ||
           g_strv_contains((const char *const *)hashes, other);
}

GHashTable *pw_pins_by_project(const GPtrArray *pins)
{
    GHashTable *groups = pw_groups_new();
    PW_FOREACH(PwPin, pin, pins)
        pw_groups_add(groups, pin->requirement->project, pin);
    return groups;
}
