/* The name of a wheel or an sdist. Whatever parses must be safe in a path. */
#include "fuzz.h"

#include "pep/filename.h"
#include "pep/name.h"
#include "pep/tags.h"

static bool runs_on(const PwFilename *filename, const char *platform_text, const char *python_text)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(platform_text, NULL);
    PwPython python;
    g_assert_true(pw_python_parse(python_text, &python, NULL));
    return pw_tags_run_on(filename->tags, platform, &python);
}

static void check_newer_takes_more(const PwFilename *filename, const char *older, const char *newer)
{
    if (runs_on(filename, older, "3.12"))
        g_assert_true(runs_on(filename, newer, "3.12"));
    if (runs_on(filename, older, "3.13t"))
        g_assert_true(runs_on(filename, newer, "3.13t"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwFilename) filename = pw_filename_parse(text, &error);
    if (!fuzz_parsed(filename, error))
        return 0;
    g_assert_cmpstr(filename->text, ==, text);
    g_assert_true(g_ascii_isalnum(*text) && g_str_is_ascii(text));
    g_assert_null(strpbrk(text, "/\\ \t\r\n%#?\"<>&"));
    g_assert_cmpuint(strlen(text) + strlen(".metadata"), <=, 255);
    g_assert_true(pw_name_is_valid(filename->project));
    g_assert_true((filename->tags != NULL) == g_str_has_suffix(text, ".whl"));
    if (!filename->tags)
        return 0;
    check_newer_takes_more(filename, "manylinux2014_x86_64", "manylinux_2_28_x86_64");
    check_newer_takes_more(filename, "manylinux_2_28_aarch64", "linux_aarch64");
    check_newer_takes_more(filename, "musllinux_1_1_x86_64", "musllinux_1_2_x86_64");
    check_newer_takes_more(filename, "macosx_10_15_x86_64", "macosx_14_0_x86_64");
    return 0;
}
