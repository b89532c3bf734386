/* A project's page from a remote upstream, read both as JSON and as HTML. */
#include "fuzz.h"

#include "crawl/upstream_page.h"

static void check_file(const PwFile *file)
{
    g_assert_cmpstr(file->name->project, ==, "demo");
    g_assert_true(g_str_has_prefix(file->url, "https://") ||
                  g_str_has_prefix(file->url, "http://"));
    g_assert_null(strpbrk(file->url, "#\r\n"));
    g_assert_true((file->sha256 != NULL) != (file->stamp != NULL));
    if (file->sha256) {
        g_assert_cmpuint(strlen(file->sha256), ==, 64);
        g_assert_cmpuint(strspn(file->sha256, "0123456789abcdef"), ==, 64);
    }
    g_assert_cmpint(file->size, >=, -1);
    g_assert_true(!file->yanked_upstream || g_utf8_validate(file->yanked_upstream, -1, NULL));
    g_assert_true(!file->requires_python || g_utf8_validate(file->requires_python, -1, NULL));
}

static void read_as(const uint8_t *data, size_t size, const char *content_type)
{
    g_autoptr(PwProject) project = pw_project_new("demo", "the upstream");
    g_autoptr(GError) error = NULL;
    bool read = pw_upstream_page_read(project, (const char *)data, size, content_type,
                                      "https://index.example/simple/demo/", &error);
    if (!fuzz_parsed(read ? project : NULL, error))
        g_assert_cmpuint(project->files->len, ==, 0);
    for (unsigned i = 0; i < project->files->len; i++) {
        check_file(project->files->pdata[i]);
        if (i > 0)
            g_assert_cmpint(pw_file_compare(project->files->pdata[i - 1], project->files->pdata[i]),
                            <, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as(data, size, "application/vnd.pypi.simple.v1+json");
    read_as(data, size, "text/html");
    return 0;
}
