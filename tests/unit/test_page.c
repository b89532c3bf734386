/* From a page's bytes to a project. */
#include "crawl/upstream_page.h"

#define PAGE_URL "https://index.example/simple/a/"
#define JSON "application/vnd.pypi.simple.v1+json"
#define HTML "text/html"
#define WHEEL "a-1.0-py3-none-any.whl"
#define HEX32 "0123456789abcdef0123456789abcdef"
#define SHA HEX32 HEX32
#define ENTRY(more) "{\"filename\":\"" WHEEL "\",\"url\":\"" WHEEL "\"" more "}"
#define FILES(entries) "{\"files\":[" entries "]}"

static PwProject *read_at(const char *url, const char *type, const char *text)
{
    PwProject *project = pw_project_new(&(PwProjectKey){.name = (char *)"a"}, "upstream");
    bool read = pw_upstream_page_read(project, text, strlen(text), type, url, &project->error);
    g_assert_cmpint(read, ==, project->error == NULL);
    return project;
}

static PwLink *only_file(const char *type, const char *text)
{
    g_autoptr(PwProject) project = read_at(PAGE_URL, type, text);
    g_assert_no_error(project->error);
    g_assert_cmpuint(project->warnings->len, ==, 0);
    g_assert_cmpuint(project->links->len, ==, 1);
    return pw_link_ref(project->links->pdata[0]);
}

static void assert_warns(const char *type, const char *text, unsigned links, const char *words)
{
    g_autoptr(PwProject) project = read_at(PAGE_URL, type, text);
    g_assert_no_error(project->error);
    g_assert_cmpuint(project->links->len, ==, links);
    g_assert_cmpuint(project->warnings->len, ==, 1);
    g_assert_nonnull(strstr(project->warnings->pdata[0]->message, words));
    g_assert_null(strstr(project->warnings->pdata[0]->message, "secret"));
}

static void assert_fails(const char *type, const char *text, const char *words)
{
    g_autoptr(PwProject) project = read_at(PAGE_URL, type, text);
    g_test_message("%.80s: %s", text, project->error ? project->error->message : "no error");
    g_assert_error(project->error, PW_ERROR, PW_ERROR_INVALID);
    g_assert_nonnull(strstr(project->error->message, words));
    g_assert_cmpuint(project->links->len, ==, 0);
}

static void assert_count(const char *type, const char *text, unsigned links)
{
    g_autoptr(PwProject) project = read_at(PAGE_URL, type, text);
    g_assert_no_error(project->error);
    g_assert_cmpuint(project->links->len, ==, links);
    g_assert_cmpuint(project->warnings->len, ==, 0);
}

/* `format` may take the count so far. */
static void repeat(GString *text, const char *format, unsigned times)
{
    for (unsigned i = 0; i < times; i++)
        g_string_append_printf(text, format, i);
}

static void test_both_formats_say_the_same(void)
{
    static const char *const pages[][2] = {
        {HTML, "<A HREF='" WHEEL "#SHA256=0123456789ABCDEF0123456789ABCDEF" HEX32 "' data-new=1 "
               "data-requires-python='&gt;=3.9' data-yanked='caf\xc3\xa9 &amp; co' "
               "data-upload-time='2025-01-01T01:30:00.5+02:00' "
               "data-core-metadata='sha256=" SHA "'>other text</A>"},
        {"Application/JSON; charset=utf-8",
         "\xef\xbb\xbf {\"new\": [{\"a\": \"]\\\"}\\\\\"}], \"files\": [" ENTRY(
             ",\"hashes\":{\"md5\":\"" HEX32 "\",\"sha256\":\"" SHA "\",\"new\":1},"
             "\"requires-python\":\">=3.9\",\"yanked\":\"caf\\u00e9 & co\","
             "\"upload-time\":\"2024-12-31T23:30:00.123456Z\",\"new\":99999999999999999999999,"
             "\"core-metadata\":{\"sha256\":\"" SHA "\"}") "]}\n"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autoptr(PwLink) link = only_file(pages[i][0], pages[i][1]);
        g_assert_cmpstr(link->url, ==, PAGE_URL WHEEL);
        g_assert_cmpstr(link->sha256, ==, SHA);
        g_assert_null(link->validator);
        g_assert_cmpstr(link->requires_python, ==, ">=3.9");
        g_assert_cmpstr(link->yanked, ==, "caf\xc3\xa9 & co");
        g_assert_cmpstr(link->upload_time, ==, "2024-12-31T23:30:00Z");
        g_assert_true(link->offers_metadata);
        g_assert_cmpstr(link->metadata_sha256, ==, SHA);
        g_assert_cmpint(link->size, ==, -1);
    }
}

static void test_only_what_is_read_must_be_text(void)
{
    assert_fails(JSON, FILES(ENTRY(",\"yanked\":\"a\\u0000b\"")), "not the JSON");
    assert_fails(JSON, FILES(ENTRY(",\"yanked\":\"a\\udc00b\"")), "not the JSON");
    assert_fails(JSON, FILES(ENTRY(",\"yanked\":\"a\xff\"")), "not the JSON");
    assert_count(JSON, FILES(ENTRY(",\"new\":{\"\\u0000\":[{\"url\":\"\\u0000\"}]}")), 1);
}

static void test_links_are_resolved(void)
{
    static const char *const cases[][2] = {
        {"<a href='../../f/" WHEEL "'>", "https://index.example/f/" WHEEL},
        {"<a href=' /" WHEEL "?x=1&amp;y=2&z=3#egg=a '>",
         "https://index.example/" WHEEL "?x=1&y=2&z=3"},
        {"<a href='//files.example/" WHEEL "'>", "https://files.example/" WHEEL},
        {"<a href='HTTP://me:secret@[::1]:81/" WHEEL "'>", "http://me:secret@[::1]:81/" WHEEL},
        {"<a href='a-1%2Bcu130-py3-none-any.whl'>", PAGE_URL "a-1%2Bcu130-py3-none-any.whl"},
        {"<a href='a-1+cu130-py3-none-any.whl?a+b'>", PAGE_URL "a-1%2Bcu130-py3-none-any.whl?a+b"},
        {"<a href='x&sol;\n" WHEEL "'>", PAGE_URL "x/" WHEEL},
        {"<a href='x y/\xc3\xa9/" WHEEL "'>", PAGE_URL "x%20y/%C3%A9/" WHEEL},
        {"<base href='/b/'><base href='/c/'><a href=" WHEEL ">", "https://index.example/b/" WHEEL},
        {"<a href=" WHEEL "></a><base href='//b.example/'>", "https://b.example/" WHEEL},
        {"<!-- <a href=a-2.zip> --><script>'<a href=a-3.zip>'</script><a href=" WHEEL ">",
         PAGE_URL WHEEL},
        {"<html><body>\xff</body></html><a href=" WHEEL ">", PAGE_URL WHEEL},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PwLink) link = only_file(HTML, cases[i][0]);
        g_assert_cmpstr(pw_link_address(link), ==, cases[i][1]);
        g_assert_null(strpbrk(link->url, "?@"));
    }
}

static void test_no_credentials_are_inherited(void)
{
    g_autoptr(PwProject) project =
        read_at("https://me:secret@index.example/a/", HTML, "<a href=" WHEEL ">");
    g_assert_cmpstr(project->links->pdata[0]->url, ==, "https://index.example/a/" WHEEL);
}

static void test_secrets_are_cut_from_a_page(void)
{
    static const char *const cases[][2] = {
        {"<a href='//me:secret@x/a.whl?s&#61;secret&amp;t=secret#md5=0'>",
         "<a href='//x/a.whl#md5=0'>"},
        {"<a href=a.whl?secret>a</a>", "<a href=a.whl>a</a>"},
        {"[\"h:\\/\\/secret@x\\/a?s\\u003dse\\/cret\", \"why?\\\"\"]",
         "[\"h:\\/\\/x\\/a\", \"why\\\"\"]"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) page = g_bytes_new_static(cases[i][0], strlen(cases[i][0]));
        g_autoptr(GBytes) cut = pw_upstream_page_without_secrets(page);
        g_assert_cmpstr(g_bytes_get_data(cut, NULL), ==, cases[i][1]);
    }
}

static void test_sparse_links(void)
{
    g_autoptr(PwLink) html = only_file(
        HTML, "<meta charset=latin1><a href='" WHEEL "#md5=" HEX32 "' data-yanked "
              "data-dist-info-metadata=true data-upload-time=soon data-requires-python=''>");
    g_assert_cmpstr(html->validator, ==, "md5=" HEX32);
    g_assert_cmpstr(html->yanked, ==, "");
    g_assert_true(html->offers_metadata);
    g_assert_true(!html->sha256 && !html->metadata_sha256);
    g_assert_true(!html->upload_time && !html->requires_python);

    g_autoptr(PwLink) json =
        only_file(JSON, FILES(ENTRY(",\"size\":5000000000,\"yanked\":false,"
                                    "\"core-metadata\":false,\"dist-info-metadata\":true")));
    g_assert_cmpstr(json->validator, ==, "");
    g_assert_cmpint(json->size, ==, 5000000000);
    g_assert_true(!json->yanked && !json->offers_metadata);
}

static void test_what_a_page_leaves_empty_is_unknown(void)
{
    g_autoptr(PwLink) link = only_file(
        JSON, FILES("{\"url\":\"" WHEEL "/\",\"size\":0,\"yanked\":1,\"core-metadata\":null,"
                    "\"dist-info-metadata\":true,\"hashes\":{\"sha256\":null,\"md5\":\"\"}}"));
    g_assert_cmpint(link->size, ==, -1);
    g_assert_true(link->yanked && link->offers_metadata && !pw_link_has_digest(link));
    g_autoptr(PwLink) escaped = only_file(HTML, "<a href='" WHEEL "#sha256%3D" SHA "'>");
    g_assert_cmpstr(escaped->sha256, ==, SHA);
}

static void test_other_links_are_skipped(void)
{
    assert_count(HTML,
                 "<a href=../><a name=x><a href='?C=N'><a href=b-1.0.tar.gz><a href=a-1.0.egg>"
                 "<a href=a-x.whl><a href=" WHEEL ".metadata><a href=%00.whl><a href=A-1.0.tar.gz>",
                 1);
}

static void test_refusals(void)
{
    assert_warns(HTML, "<a href='file:///srv/" WHEEL "'>", 0, "local file");
    assert_warns(HTML, "<base href='FILE:///srv/'><a href=" WHEEL ">", 0, "local file");
    assert_warns(HTML, "<a href='ftp://me:secret@x.example/" WHEEL "'>", 0, "http or https");
    assert_warns(HTML, "<a href='http://a%40b.example/" WHEEL "'>", 0, "not a URL");
    assert_warns(HTML, "<a href='https://files.examp;e/" WHEEL "'>", 0, "not a URL");
    assert_warns(HTML, "<a href='..%2F" WHEEL "'>", 0, "is a path");
    assert_warns(HTML, "<a href='" WHEEL "#sha256=abc'>", 0, "sha256 is malformed");
    assert_warns(HTML, "<a href=" WHEEL " data-core-metadata='sha256=x'>", 1, "metadata");
    assert_warns(JSON, FILES("{\"filename\":\"..\\\\" WHEEL "\",\"url\":\"x\"}"), 0, "is a path");
    assert_warns(JSON, FILES("{\"filename\":\"//me:secret@x/" WHEEL "\",\"url\":\"x\"}"), 0,
                 "path");
    assert_warns(JSON, FILES(ENTRY(",\"hashes\":{\"sha256\":\"../" SHA "\"}")), 0, "malformed");
    assert_warns(JSON, FILES("7," ENTRY("")), 1, "no url");
}

static void test_repeated_filenames(void)
{
    g_autoptr(PwLink) link =
        only_file(HTML, "<a href=1/" WHEEL "><a href='2/" WHEEL "#sha256=" SHA "'>"
                        "<a href='3/" WHEEL "#sha256=" SHA "'>");
    g_assert_cmpstr(link->url, ==, PAGE_URL "2/" WHEEL);
    assert_warns(HTML,
                 "<a href='" WHEEL "#sha256=" SHA "'>"
                 "<a href='" WHEEL "#sha256=" HEX32 "ffffffffffffffffffffffffffffffff'>",
                 1, "another sha256");
}

static void test_warnings_are_bounded(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    repeat(text, "<a href='file:///a-%u.zip'>", PW_PAGE_MAX_WARNINGS + 90);
    g_autoptr(PwProject) project = read_at(PAGE_URL, HTML, text->str);
    g_assert_cmpuint(project->warnings->len, ==, PW_PAGE_MAX_WARNINGS + 1);
    g_assert_nonnull(strstr(project->warnings->pdata[PW_PAGE_MAX_WARNINGS]->message, "90 more"));
}

static void test_status_and_version(void)
{
    assert_warns(HTML,
                 "<meta name=pypi:repository-version content=1.4>"
                 "<meta name=pypi:project-status-reason content='mal\nware'>"
                 "<meta name=pypi:project-status content=quarantined>",
                 0, "quarantined a: mal ware");
    assert_warns(JSON, "{\"files\":[],\"project-status\":{\"status\":\"quarantined\"}}", 0,
                 "quarantined");
    assert_count(JSON, "{\"files\":[],\"project-status\":{\"status\":\"archived\"}}", 0);
    assert_warns(HTML, "<meta name=pypi:repository-version content=1.99>", 0, "1.99");
    assert_fails(HTML, "<meta name=pypi:repository-version content=2.0><a href=" WHEEL ">", "2.0");
    assert_fails(JSON, "{\"files\":{},\"meta\":{\"api-version\":\"10.1\"}}", "10.1");
}

static void test_what_is_no_index(void)
{
    assert_fails(HTML, "", "empty");
    assert_fails(HTML, "Service unavailable", "not a package index");
    assert_fails(HTML, "<html><body><a href=/login>Sign in</a></body></html>", "not a package");
    assert_fails(HTML, "<html><script src=challenge.js></script></html>", "not a package index");
    assert_fails(HTML, FILES(ENTRY("")), "not a package index");
    assert_fails(JSON, "{\"message\":\"slow down\"}", "not a package index");
    assert_fails(JSON, "<html></html>", "not the JSON");
    assert_fails(JSON, FILES(ENTRY("") ","), "not the JSON");
    assert_fails(JSON, FILES("") "x", "not the JSON");
    assert_count(HTML, "<!DOCTYPE html><html><title>a</title><body>\n</body></html>", 0);
    assert_count(HTML, "<html><body><h1>Links for a</h1></body></html>", 0);
    assert_count(HTML, "<html><h1>Index of /a/</h1><a href=../>../</a></html>", 0);
}

static void test_no_cut_goes_unnoticed(void)
{
    static const char *const pages[][2] = {
        {HTML, "<!DOCTYPE html>\n<html><body><h1>Links for a</h1><a href='a-1.zip'>a</a>\n"
               "<a href='a-2.zip'>a</a></body>"},
        {JSON, "{\"meta\":{\"api-version\":\"1.1\"},\"files\":[" ENTRY("") "],\"name\":\"a\"}"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(pages); i++) {
        for (size_t size = 0; size < strlen(pages[i][1]); size++) {
            g_autofree char *start = g_strndup(pages[i][1], size);
            g_autoptr(PwProject) project = read_at(PAGE_URL, pages[i][0], start);
            g_assert_true(project->error || (project->links->len && project->warnings->len));
            const char *said =
                project->error ? project->error->message : project->warnings->pdata[0]->message;
            g_assert_nonnull(strstr(said, "cut short"));
        }
    }
}

/* The parser is fed in pieces, and this moves every construct across their edges. */
static void test_long_untidy_page(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    repeat(text, "<div><!-- c --><a href='a-%u.zip' data-yanked='\xe2\x82\xac&lt;'>\xc3\xa9</a>",
           20000);
    g_autoptr(PwProject) project = read_at(PAGE_URL, HTML, text->str);
    g_assert_cmpuint(project->links->len, ==, 20000);
    for (unsigned i = 0; i < project->links->len; i++) {
        const PwLink *link = project->links->pdata[i];
        g_assert_cmpuint(pw_version_part(link->name->version, 0), ==, i);
        g_assert_cmpstr(link->yanked, ==, "\xe2\x82\xac<");
    }
}

static void test_costly_pages_meet_a_limit(void)
{
    g_autoptr(GString) names = g_string_new("<a");
    repeat(names, " x%u", 100000);
    assert_fails(HTML, names->str, "limit");

    g_autoptr(GString) nested = g_string_new(NULL);
    repeat(nested, "<b>", 1100000);
    assert_fails(HTML, nested->str, "limit");

    g_autoptr(GString) strays = g_string_new(NULL);
    repeat(strays, "<b>", 100000);
    repeat(strays, "</i>", 100000);
    assert_fails(HTML, strays->str, "limit");

    g_autoptr(GString) entry = g_string_new("{\"files\":[[");
    repeat(entry, "[],", 400000);
    assert_fails(JSON, g_string_append(entry, "[]]]}")->str, "limit");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/both-formats-say-the-same", test_both_formats_say_the_same);
    g_test_add_func("/page/text", test_only_what_is_read_must_be_text);
    g_test_add_func("/page/links-are-resolved", test_links_are_resolved);
    g_test_add_func("/page/no-credentials-are-inherited", test_no_credentials_are_inherited);
    g_test_add_func("/page/secrets-are-cut", test_secrets_are_cut_from_a_page);
    g_test_add_func("/page/sparse-links", test_sparse_links);
    g_test_add_func("/page/empty-is-unknown", test_what_a_page_leaves_empty_is_unknown);
    g_test_add_func("/page/other-links-are-skipped", test_other_links_are_skipped);
    g_test_add_func("/page/refusals", test_refusals);
    g_test_add_func("/page/repeated-filenames", test_repeated_filenames);
    g_test_add_func("/page/warnings-are-bounded", test_warnings_are_bounded);
    g_test_add_func("/page/status-and-version", test_status_and_version);
    g_test_add_func("/page/what-is-no-index", test_what_is_no_index);
    g_test_add_func("/page/no-cut-goes-unnoticed", test_no_cut_goes_unnoticed);
    g_test_add_func("/page/long-untidy-page", test_long_untidy_page);
    g_test_add_func("/page/costly-pages-meet-a-limit", test_costly_pages_meet_a_limit);
    return g_test_run();
}
