#include "site_fixture.h"

#include "base/digest.h"
#include "base/fs.h"

static void run_test(const void *data)
{
    Site site = {g_dir_make_tmp("pinwheel-site-XXXXXX", NULL)};
    g_assert_nonnull(site.root);
    ((void (*)(Site *))data)(&site);
    g_assert_true(pw_fs_remove_tree(site.root, NULL));
    g_free(site.root);
}

void site_add_test(const char *path, void (*test)(Site *site))
{
    g_test_add_data_func(path, (const void *)test, run_test);
}

PwEntry *site_wheel(const char *filename, const char *requirement)
{
    g_autoptr(PwLink) link = pw_link_new(filename, NULL);
    g_assert_nonnull(link);
    g_autofree char *text =
        g_strdup_printf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s%s\n", link->name->project,
                        pw_version_text(link->name->version), requirement ? "Requires-Dist: " : "",
                        requirement ? requirement : "");
    link->metadata = pw_metadata_parse(text, strlen(text), NULL);
    g_assert_nonnull(link->metadata);
    link->metadata_sha256 = pw_sha256(text, strlen(text));
    link->sha256 = pw_sha256(filename, strlen(filename));
    link->size = 1000;
    link->upload_time = g_strdup("2026-01-31T12:00:00Z");
    return pw_entry_for_link(link, PW_ORIGIN_UPSTREAM);
}

PwIndex *site_index(const char *name, ...)
{
    PwIndex *index = pw_index_new(name);
    va_list args;
    va_start(args, name);
    for (const char *line; (line = va_arg(args, const char *));) {
        g_auto(GStrv) words = g_strsplit(line, " ", 2);
        g_autoptr(PwEntry) entry = site_wheel(words[0], words[1]);
        pw_index_put(index, entry);
    }
    va_end(args);
    return index;
}

char *site_read(const Site *site, const char *path)
{
    g_autofree char *full = g_build_filename(site->root, path, NULL);
    char *text = NULL;
    g_file_get_contents(full, &text, NULL, NULL);
    return text;
}

void site_write(const Site *site, const char *path, const char *text)
{
    g_autofree char *full = g_build_filename(site->root, path, NULL);
    g_autofree char *directory = g_path_get_dirname(full);
    g_assert_true(pw_fs_make_dirs(directory, NULL));
    g_assert_true(pw_fs_write(full, text, strlen(text), NULL));
}

void site_remove(const Site *site, const char *path)
{
    g_autofree char *full = g_build_filename(site->root, path, NULL);
    g_assert_true(pw_fs_remove_tree(full, NULL));
}

bool site_has(const Site *site, const char *path)
{
    g_autofree char *full = g_build_filename(site->root, path, NULL);
    return g_file_test(full, G_FILE_TEST_EXISTS);
}

bool site_says(const Site *site, const char *path, const char *text)
{
    g_autofree char *found = site_read(site, path);
    return found && strstr(found, text);
}
