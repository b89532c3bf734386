/* A pin list. NULs divide the input into the files a, b and c; nothing on disk is opened. */
#include "fuzz.h"

#include "input/pins.h"

#define FILES 3

static char *files[FILES];

static GBytes *load(const char *path, size_t limit G_GNUC_UNUSED, GError **error)
{
    for (size_t i = 0; i < FILES; i++) {
        const char name[] = {'/', 'p', '/', (char)('a' + i), '\0'};
        if (files[i] && g_str_equal(path, name))
            return g_bytes_new(files[i], strlen(files[i]));
    }
    pw_fail(error, PW_ERROR_NOT_FOUND, "cannot read %s", path);
    return NULL;
}

static void check_pin(const PwPin *pin)
{
    g_assert_null(pin->requirement->url);
    g_assert_true((pin->marker != NULL) == (pin->requirement->marker != NULL));
    g_autofree char *text = pw_requirement_format(pin->requirement);
    g_autoptr(PwRequirement) again = pw_requirement_parse(text, NULL);
    g_assert_nonnull(again);
    g_autofree char *text_again = pw_requirement_format(again);
    g_assert_cmpstr(text_again, ==, text);
}

static void check_list(const PwPinList *list)
{
    unsigned pins = 0;
    PW_FOREACH(const PwPinLine, line, list->lines) {
        g_assert_true((line->pin != NULL) != (line->text != NULL));
        if (line->pin) {
            g_assert_true(pins < list->pins->len && line->pin == list->pins->pdata[pins++]);
            check_pin(line->pin);
        }
    }
    g_assert_cmpuint(pins, ==, list->pins->len);
    PW_FOREACH(const PwProblem, problem, list->problems) {
        const char *message = problem->message;
        g_assert_true(
            problem->code == PW_PROBLEM_EMPTY_PIN_LIST ||
            (strchr("abc", message[0]) && message[1] == ':' && g_ascii_isdigit(message[2])));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0, used = 0; i < FILES && used <= size; i++) {
        files[i] = fuzz_text(data + used, size - used);
        used += strlen(files[i]) + 1;
    }
    g_autoptr(PwTargets) targets = pw_targets_new((const char *[]){"linux_x86_64", NULL},
                                                  (const char *[]){"3.13", NULL}, NULL);
    const PwConfig mirror = {.directory = "/p", .url_hosts = (char *[]){NULL}};
    const PwIndexConfig index = {.name = "index", .targets = targets};
    g_autoptr(PwPinList) list = pw_pins_read_for(load, "/p/a", &mirror, &index);
    check_list(list);
    for (size_t i = 0; i < FILES; i++)
        g_clear_pointer(&files[i], g_free);
    return 0;
}
