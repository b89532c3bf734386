/* A version, and on the next line a specifier. */
#include "fuzz.h"

#include "pep/specifier.h"

static void check_round_trip(const PwSpecifier *specifier, const PwVersion *version)
{
    g_autoptr(PwSpecifier) again = pw_specifier_parse(pw_specifier_text(specifier), NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(pw_specifier_text(again), ==, pw_specifier_text(specifier));
    g_assert_true(pw_specifier_names_prerelease(again) == pw_specifier_names_prerelease(specifier));
    if (!version)
        return;
    bool contained = pw_specifier_contains(specifier, version);
    g_assert_true(pw_specifier_contains(again, version) == contained);
    const PwVersion *exact = pw_specifier_exact(specifier);
    if (exact && contained)
        g_assert_cmpint(pw_version_compare_through(exact, version, PW_VERSION_DEV), ==, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    const char *clauses = fuzz_cut_line(text);
    g_autoptr(PwVersion) version = pw_version_parse(text, NULL);
    g_autoptr(PwSpecifier) lenient = pw_specifier_parse_lenient(clauses);
    g_assert_nonnull(lenient);
    check_round_trip(lenient, version);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwSpecifier) strict = pw_specifier_parse(clauses, &error);
    if (fuzz_parsed(strict, error))
        g_assert_cmpstr(pw_specifier_text(strict), ==, pw_specifier_text(lenient));
    return 0;
}
