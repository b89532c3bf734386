#include "site_fixture.h"

#include "base/text.h"
#include "site/browse.h"
#include "site/redact.h"
#include "site/template.h"
#include "site/view.h"

static void assert_renders(const char *source, const char *expected)
{
    g_autoptr(json_t) data =
        json_loads("{\"a\": \"<i>&'\\\"{{n}}\", \"n\": 7, \"zero\": 0, \"none\": [],"
                   " \"words\": [\"x\", \"y\"], \"iso\": \"I\", \"text\": \"T\","
                   " \"rows\": [{\"n\": 1}, {}, {\"n\": null}]}",
                   0, NULL);
    g_autoptr(GBytes) html = pw_template_render(source, data, NULL);
    g_assert_cmpstr(html ? g_bytes_get_data(html, NULL) : NULL, ==, expected);
}

static void test_template(void)
{
    assert_renders("{{a}}", "&lt;i&gt;&amp;&apos;&quot;{{n}}");
    assert_renders("{{n}} {{zero}} [{{missing}}]", "7 0 []");
    assert_renders("{{#words}}({{.}}){{/words}}", "(x)(y)");
    assert_renders("{{#rows}}({{n}}){{/rows}}", "(1)(7)()");
    assert_renders("{{#rows}}{{#words}}{{n}}{{.}}{{/words}}{{n}},{{/rows}}{{n}}",
                   "1x1y1,7x7y7,xy,7");
    assert_renders("{{?rows}}once{{/rows}}{{?none}}never{{/none}}", "once");
    assert_renders("{{^none}}a{{/none}}{{^zero}}b{{/zero}}{{^n}}c{{/n}}{{^x}}d{{/x}}", "abd");
    assert_renders("a\n    b {{n}} c", "a\nb 7 c");
    assert_renders("{{>time.html}}", "<time datetime=\"I\">T</time>");
    assert_renders("{{a", NULL);
    assert_renders("{{#a}}", NULL);
    assert_renders("{{#a}}{{/n}}", NULL);
    assert_renders("{{>missing.html}}", NULL);
}

static void test_redaction(void)
{
    const char *const cases[][2] = {
        {"nightly/cu130 keeps 9.12, and/or 1/2", "nightly/cu130 keeps 9.12, and/or 1/2"},
        {"https://me:pw@index.example:8443/t/token/?key=1 answered 404",
         "index.example answered 404"},
        {"a (HTTP://index.example/simple/): down", "a (index.example): down"},
        {"'a @ git+ssh://me:p/w@git.example/a' is a URL", "'a @ [a URL]' is a URL"},
        {"--index-url=https://token@index.example/", "--index-url=index.example"},
        {"/home/me/pins/a.txt:4: no version", "a.txt:4: no version"},
        {"pins/a.txt:4: no version", "a.txt:4: no version"},
        {"../../me/a.txt:4: x\nsee ~/notes.txt", "a.txt:4: x\nsee notes.txt"},
        {"cannot read /home/Ann Lee/my own pins/a.txt: denied", "cannot read a.txt: denied"},
        {"cannot copy /a/b to /c/d.whl", "cannot copy [a local path] to d.whl"},
        {"/a/b.whl is in nightly/cu130", "b.whl is in nightly/cu130"},
        {"file:///home/me/ has no a", "[a local path] has no a"},
        {"at 'file:///srv/me/a-1.whl'.", "at 'a-1.whl'."},
        {"-r/home/me/a.txt", "-ra.txt"},
        {"a\x1b[2J\xff", "a\\x1b[2J\xef\xbf\xbd"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *reduced = pw_redact(cases[i][0]);
        g_assert_cmpstr(reduced, ==, cases[i][1]);
    }
    g_autofree char *token = g_strnfill(3000, 't');
    g_autofree char *message = g_strdup_printf("see https://%s@index.example/", token);
    g_autofree char *shortened = pw_redact(message);
    g_assert_cmpstr(shortened, ==, "see …");
}

static void test_python_ranges(void)
{
    g_autoptr(PwTargets) targets =
        pw_targets_new((const char *const[]){"linux_x86_64", "win_amd64", NULL},
                       (const char *const[]){"3.10", "3.11", "3.12", "3.13", "3.14t", NULL}, NULL);
    g_autofree char *all = pw_view_pythons(targets, 0, pw_targets_all(targets));
    g_autofree char *some = pw_view_pythons(
        targets, 1, pw_target_set_union(pw_target_set_range(5, 1), pw_target_set_range(7, 2)));
    g_assert_cmpstr(all, ==, "3.10–3.13, 3.14t");
    g_assert_cmpstr(some, ==, "3.10, 3.12–3.13");
}

/* Gives the number of warnings. `index` may be NULL. */
static unsigned render(const Site *site, const PwIndex *index)
{
    g_autoptr(PwConfig) config = pw_config_new();
    g_autoptr(PwStatus) status = pw_status_new();
    g_autoptr(PwProblems) problems = pw_problems_new();
    g_autoptr(GError) error = NULL;
    pw_text_set(&config->root, site->root);
    if (index)
        pw_status_add_index(status, index, NULL);
    pw_browse_render(config, status, problems, &error);
    g_assert_no_error(error);
    return problems->len;
}

static void test_pages_of_gone_indexes_go(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a/b", "app-1-py3-none-any.whl", NULL);
    site_write(site, "browse/mine/index.html", "someone's own");
    g_assert_cmpuint(render(site, index), ==, 0);
    g_assert_true(site_says(site, "browse/a/b/index.html", "href=\"../../../a/b/app/index.html\""));
    g_assert_cmpuint(render(site, NULL), ==, 0);
    g_assert_false(site_has(site, "browse/a"));
    g_assert_true(site_has(site, "browse/mine/index.html"));
}

static void test_foreign_front_page_stays(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a", NULL);
    site_write(site, "index.html", "someone's own");
    g_assert_cmpuint(render(site, index), ==, 1);
    g_assert_true(site_says(site, "index.html", "someone's own"));
    g_assert_true(site_says(site, "browse/a/index.html", "href=\"../../browse/index.html\""));
}

static void test_old_assets_are_replaced(Site *site)
{
    site_write(site, "browse/pinwheel.css", "/* generator: \"pinwheel browse\" */ old");
    g_assert_cmpuint(render(site, NULL), ==, 0);
    g_assert_true(site_says(site, "browse/pinwheel.css", ":root"));
}

static void test_rows_are_bounded(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a", "lib-1-py3-none-any.whl", NULL);
    for (unsigned version = 1; version <= 2500; version++) {
        g_autofree char *filename = g_strdup_printf("app-%u-py3-none-any.whl", version);
        g_autoptr(PwEntry) entry = site_wheel(filename, NULL);
        pw_index_put(index, entry);
    }
    render(site, index);
    g_assert_true(site_says(site, "browse/a/index.html", "2,501 releases of 2 projects"));
    g_assert_true(site_says(site, "browse/a/index.html", "1,500 older releases not shown"));
    g_assert_true(site_says(site, "browse/a/index.html", ">1501<"));
    g_assert_false(site_says(site, "browse/a/index.html", ">1500<"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/browse/template", test_template);
    g_test_add_func("/browse/redaction", test_redaction);
    g_test_add_func("/browse/python-ranges", test_python_ranges);
    site_add_test("/browse/pages-of-gone-indexes-go", test_pages_of_gone_indexes_go);
    site_add_test("/browse/foreign-front-page-stays", test_foreign_front_page_stays);
    site_add_test("/browse/old-assets-are-replaced", test_old_assets_are_replaced);
    site_add_test("/browse/rows-are-bounded", test_rows_are_bounded);
    return g_test_run();
}
