/* A marker. Its normal form must mean the same. */
#include "fuzz.h"

#include "pep/tags.h"

static void check_same_result(const PwMarker *a, const PwMarker *b, const char *platform_text)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(platform_text, NULL);
    PwPython python;
    g_assert_true(pw_python_parse("3.12", &python, NULL));
    PwEnvironment environment = pw_platform_environment(platform, &python, 4);
    PwMarkerResult plain = pw_marker_evaluate(a, &environment, "");
    PwMarkerResult with_extra = pw_marker_evaluate(a, &environment, "cublas");
    g_assert_cmpint(pw_marker_evaluate(b, &environment, ""), ==, plain);
    g_assert_cmpint(pw_marker_evaluate(b, &environment, "cublas"), ==, with_extra);
    g_assert_true(pw_marker_mentions_extra(a) || plain == with_extra);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwMarker) marker = pw_marker_parse(text, &error);
    if (!fuzz_parsed(marker, error))
        return 0;
    g_autoptr(PwMarker) again = pw_marker_parse(pw_marker_text(marker), NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(pw_marker_text(again), ==, pw_marker_text(marker));
    check_same_result(marker, again, "linux_aarch64");
    check_same_result(marker, again, "win_amd64");
    return 0;
}
