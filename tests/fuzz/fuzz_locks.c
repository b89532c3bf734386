/* The input as each kind of lock, and as a pyproject.toml; nothing on disk is opened. */
#include "fuzz.h"

#include "input/pins.h"

static GBytes *input;

static GBytes *load(const char *path G_GNUC_UNUSED, size_t limit G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED)
{
    return g_bytes_ref(input);
}

static void check_list(const PwPinList *list)
{
    PW_FOREACH(const PwPin, pin, list->pins) {
        g_assert_null(pin->requirement->url);
        PW_FOREACH(const PwLink, link, pin->files)
            g_assert_true(!link->url || strcasestr(link->url, "://listed.example"));
    }
    PW_FOREACH(const PwProblem, problem, list->problems)
        g_assert_true(g_str_has_prefix(problem->message, list->name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"/p/uv.lock",  "/p/pylock.toml",  "/p/poetry.lock",
                                        "/p/pdm.lock", "/p/Pipfile.lock", "/p/pyproject.toml"};
    g_autoptr(PwTargets) targets = pw_targets_new((const char *[]){"linux_x86_64", NULL},
                                                  (const char *[]){"3.10", "3.13", NULL}, NULL);
    const PwConfig mirror = {.directory = "/p", .url_hosts = (char *[]){"listed.example", NULL}};
    const PwIndexConfig index = {.name = "index", .targets = targets, .universal = size % 2};
    input = g_bytes_new(data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(PwPinList) list = pw_pins_read_for(load, paths[i], &mirror, &index);
        check_list(list);
    }
    g_bytes_unref(input);
    return 0;
}
