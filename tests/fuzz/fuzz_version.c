/* Two versions, one a line. */
#include "fuzz.h"

#include "pep/version.h"

static PwVersion *parse_both_ways(const char *text)
{
    g_autoptr(GError) error = NULL;
    PwVersion *version = pw_version_parse(text, &error);
    if (!fuzz_parsed(version, error))
        return NULL;
    g_autoptr(PwVersion) again = pw_version_parse(pw_version_text(version), NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(pw_version_text(again), ==, pw_version_text(version));
    g_assert_cmpint(pw_version_compare(again, version), ==, 0);
    g_assert_true((pw_version_local(version) != NULL) == (strchr(text, '+') != NULL));
    return version;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(PwVersion) b = parse_both_ways(fuzz_cut_line(text));
    g_autoptr(PwVersion) a = parse_both_ways(text);
    if (!a || !b)
        return 0;
    int order = pw_version_compare(a, b);
    g_assert_cmpint(order, ==, -pw_version_compare(b, a));
    size_t length = MAX(pw_version_length(a), pw_version_length(b));
    g_assert_true(pw_version_same_prefix(a, b, length) ==
                  (pw_version_compare_through(a, b, PW_VERSION_RELEASE) == 0));
    if (pw_version_same_prefix(a, b, 1) && pw_version_part(a, 1) < pw_version_part(b, 1))
        g_assert_cmpint(order, <, 0);
    return 0;
}
