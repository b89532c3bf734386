/* A project's page from a remote upstream, read both as JSON and as HTML. */
#include "fuzz.h"

#include "crawl/upstream_page.h"

static void check_file(const PwLink *link)
{
    g_assert_cmpstr(link->name->project, ==, "demo");
    g_assert_true(g_str_has_prefix(link->url, "https://") ||
                  g_str_has_prefix(link->url, "http://"));
    g_assert_null(strpbrk(link->url, "#\r\n"));
    g_assert_true((link->sha256 != NULL) != (link->validator != NULL));
    if (link->sha256) {
        g_assert_cmpuint(strlen(link->sha256), ==, 64);
        g_assert_cmpuint(strspn(link->sha256, "0123456789abcdef"), ==, 64);
    }
    g_assert_cmpint(link->size, >=, -1);
    g_assert_true(!link->yanked || g_utf8_validate(link->yanked, -1, NULL));
    g_assert_true(!link->requires_python || g_utf8_validate(link->requires_python, -1, NULL));
}

static void read_as(const uint8_t *data, size_t size, const char *content_type)
{
    g_autoptr(PwProject) project =
        pw_project_new(&(PwProjectKey){.name = (char *)"demo"}, "the upstream");
    g_autoptr(GError) error = NULL;
    bool read = pw_upstream_page_read(project, (const char *)data, size, content_type,
                                      "https://index.example/simple/demo/", &error);
    if (!fuzz_parsed(read ? project : NULL, error))
        g_assert_cmpuint(project->links->len, ==, 0);
    for (unsigned i = 0; i < project->links->len; i++) {
        check_file(project->links->pdata[i]);
        if (i > 0)
            g_assert_cmpint(pw_filename_compare(project->links->pdata[i - 1]->name,
                                                project->links->pdata[i]->name),
                            <, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as(data, size, "application/vnd.pypi.simple.v1+json");
    read_as(data, size, "text/html");
    return 0;
}
