/* What tests/test_packaging.py cannot compare with Python's `packaging`. */
#include "pep/metadata.h"
#include "pep/tags.h"

#define HEAD "Name: a\nVersion: 1\n"

static PwMetadata *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    PwMetadata *metadata = pw_metadata_parse(text, strlen(text), &error);
    g_assert_no_error(error);
    return metadata;
}

static void test_metadata_as_written(void)
{
    g_autoptr(PwMetadata) metadata = parse("metadata-version: 2.4\r\n"
                                           "NAME:Demo_Pkg \r\n"
                                           "Version: v1.0\r\n"
                                           "License: first\r\n"
                                           "        \r\n"
                                           "        Requires-Dist: in-the-licence\r\n"
                                           "Summary: caf\xe9 and\r\n more\r\n"
                                           "Requires-Python: >=3.6.*\r\n"
                                           "Provides-Extra: Opt_Einsum\r\n"
                                           "Provides-Extra: opt.einsum\r\n"
                                           "requires-dist: B (>=1,<2) ;\r\n\tos.name=='nt'\r\n"
                                           "\r\n"
                                           "Requires-Dist: in-the-body\r\n");
    g_assert_cmpstr(metadata->headers, ==,
                    "Metadata-Version: 2.2\n"
                    "Name: demo-pkg\n"
                    "Version: 1.0\n"
                    "Summary: caf\ufffd and more\n"
                    "License: first Requires-Dist: in-the-licence\n"
                    "Requires-Python: >=3.6.*\n"
                    "Provides-Extra: opt-einsum\n"
                    "Requires-Dist: b>=1,<2; os_name == \"nt\"\n");
}

static void assert_refused(const char *data, size_t size, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(pw_metadata_parse(data, size, &error));
    g_assert_true(pw_error_is(error, PW_ERROR_INVALID));
    g_assert_nonnull(strstr(error->message, cause));
    g_assert_null(strstr(error->message, "secret"));
}

static void test_metadata_refused(void)
{
    static const char *const cases[][2] = {
        {"", "no Name"},
        {"Name: a\n\nVersion: 1\n", "no Version"},
        {"Name: ../a\nVersion: 1\n", "Name"},
        {"Name: a\nVersion: one\n", "Version"},
        {HEAD "Requires-Dist: b>=1.*\n", "Requires-Dist 'b>=1.*'"},
        {HEAD "Requires-Dist: b==1 @ https://me:secret@files.example/b\n", "Requires-Dist"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    g_autofree char *large = g_malloc0(PW_METADATA_MAX_SIZE + 1);
    assert_refused(large, PW_METADATA_MAX_SIZE + 1, "limit of 16 MiB");
}

static bool is_static(const char *text)
{
    g_autoptr(PwMetadata) metadata = parse(text);
    return metadata->is_static;
}

static void test_metadata_static(void)
{
    g_assert_false(is_static(HEAD));
    g_assert_false(is_static(HEAD "Metadata-Version: 2.1\n"));
    g_assert_true(is_static(HEAD "Metadata-Version: 2.10\nDynamic: summary\n"));
    g_assert_false(is_static(HEAD "Metadata-Version: 2.2\nDynamic: requires-dist\n"));
}

static void test_same_requirements(void)
{
    g_autoptr(PwMetadata) a = parse(HEAD "Requires-Dist: b\nRequires-Dist: c>=1\n");
    g_autoptr(PwMetadata) reordered = parse(HEAD "Requires-Dist: C (>=1)\nRequires-Dist: b\n");
    g_autoptr(PwMetadata) marked =
        parse(HEAD "Requires-Dist: b;os_name=='nt'\nRequires-Dist: c>=1");
    g_assert_true(pw_metadata_same_requirements(a, reordered));
    g_assert_false(pw_metadata_same_requirements(a, marked));
}

static void test_lenient_requires_python(void)
{
    static const char *const cases[][2] = {
        {">=3.6.*", ">=3.6"},
        {">=2.7, !=3.0*, !=3.1.*", ">=2.7,!=3.0.*,!=3.1.*"},
        {"3", ">=3"},
        {"~=3", ">=3"},
        {">= '3.6' <4", ">=3.6,<4"},
        {">=3.7,<=3.9.*", ">=3.7"},
        {"banana, <4.*", "<4"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PwSpecifier) specifier = pw_specifier_parse_lenient(cases[i][0]);
        g_assert_cmpstr(pw_specifier_text(specifier), ==, cases[i][1]);
    }
}

static const char *text_or_null(const PwVersion *version)
{
    return version ? pw_version_text(version) : NULL;
}

static void test_exact_and_anchor(void)
{
    static const char *const cases[][3] = {
        {"", NULL, NULL},         {"==13.0.*", NULL, "13.0"}, {">=1,==2.0", "2.0", "1"},
        {"===3.0", "3.0", "3.0"}, {"===odd", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PwSpecifier) specifier = pw_specifier_parse(cases[i][0], NULL);
        g_assert_cmpstr(text_or_null(pw_specifier_exact(specifier)), ==, cases[i][1]);
        g_assert_cmpstr(text_or_null(pw_specifier_anchor(specifier)), ==, cases[i][2]);
    }
}

static void test_version_parts(void)
{
    g_autoptr(PwVersion) version = pw_version_parse("2!13.0.99999999999999999999.post4+5.6", NULL);
    g_assert_cmpuint(pw_version_part(version, 0), ==, 13);
    g_assert_cmpuint(pw_version_part(version, 1), ==, 0);
    g_assert_cmpuint(pw_version_part(version, 2), ==, G_MAXUINT64);
    g_assert_cmpuint(pw_version_part(version, 3), ==, 0);
}

/* Their cross product would be 10^12 tags. */
static void test_large_compound_tags(void)
{
    g_autoptr(GString) tags = g_string_new(NULL);
    static const char *const sets[] = {"cp312-", "cp312-", "win_amd64"};
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++) {
        for (unsigned i = 0; i < 10000; i++)
            g_string_append_printf(tags, "x%u.", i);
        g_string_append(tags, sets[set]);
    }
    g_autoptr(PwPlatform) platform = pw_platform_parse("win_amd64", NULL);
    PwPython python;
    g_assert_true(pw_python_parse("3.12", &python, NULL));
    g_assert_true(pw_tags_run_on(tags->str, platform, &python));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/metadata/as-written", test_metadata_as_written);
    g_test_add_func("/metadata/refused", test_metadata_refused);
    g_test_add_func("/metadata/static", test_metadata_static);
    g_test_add_func("/metadata/same-requirements", test_same_requirements);
    g_test_add_func("/specifier/lenient-requires-python", test_lenient_requires_python);
    g_test_add_func("/specifier/exact-and-anchor", test_exact_and_anchor);
    g_test_add_func("/version/parts", test_version_parts);
    g_test_add_func("/tags/large-compound", test_large_compound_tags);
    return g_test_run();
}
