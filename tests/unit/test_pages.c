#include "site_fixture.h"

#include "base/fs.h"
#include "base/text.h"
#include "site/pages.h"
#include "site/readback.h"

#include <sys/inotify.h>
#include <unistd.h>

#define APP1 "app-1-py3-none-any.whl"
#define APP2 "app-2-py3-none-any.whl"
#define LIB1 "lib-1-py3-none-any.whl"
#define LIB2 "lib-2-py3-none-any.whl"
#define OLD1 "old-1-py3-none-any.whl"

static void render(const Site *site, const PwIndex *shown, const PwIndex *index)
{
    g_autoptr(GError) error = NULL;
    pw_pages_render(site->root, shown, index, &error);
    g_assert_no_error(error);
}

static void assert_texts(GPtrArray *taken, const char *expected)
{
    g_autoptr(GPtrArray) texts = taken;
    g_autofree char *list = pw_text_list(texts, G_MAXUINT);
    g_assert_cmpstr(list, ==, expected);
}

static PwEntry *yanked_upstream(const char *filename, const char *reason,
                                const char *requires_python)
{
    g_autoptr(PwEntry) plain = site_wheel(filename, NULL);
    PwFileFields file = *plain->file;
    file.requires_python = (char *)requires_python;
    return pw_entry_new(&(PwEntry){.file = &file, .yanked_upstream = reason});
}

static void test_links(Site *site)
{
    g_autoptr(PwIndex) index = site_index("nightly/cu130", NULL);
    g_autoptr(PwEntry) entry =
        yanked_upstream("torch-2.10.0+cu130-py3-none-any.whl", "", ">=3.10,<\"4\"");
    pw_index_put(index, entry);
    render(site, NULL, index);

    g_autofree char *link = g_strdup_printf(
        "<a href=\"../../../packages/%.2s/%s/torch-2.10.0%%2Bcu130-py3-none-any.whl#sha256=%s\" "
        "data-requires-python=\"&gt;=3.10,&lt;&quot;4&quot;\" data-core-metadata=\"sha256=%s\" "
        "data-upload-time=\"2026-01-31T12:00:00Z\" data-yanked=\"\">",
        entry->file->sha256, entry->file->sha256, entry->file->sha256,
        entry->file->metadata_sha256);
    g_assert_true(site_says(site, "nightly/cu130/torch/index.html", link));
    g_assert_true(site_says(site, "nightly/cu130/torch/index.json", "\"yanked\":true"));
    g_assert_true(site_says(site, "nightly/cu130/index.html", "<a href=\"torch/\">torch</a>"));
}

static void test_empty_index(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a", NULL);
    render(site, NULL, index);
    g_assert_true(site_says(site, "a/index.json", "\"projects\":[]"));
    assert_texts(pw_readback_find_indexes(site->root, NULL), "a");
}

/* The directories in which index.json is replaced (+) or removed (-), in order. */
static GPtrArray *watch_render(const Site *site, const PwIndex *shown, const PwIndex *index)
{
    const char *const names[] = {".", "app", "lib", "old"};
    g_auto(PwFd) fd = inotify_init1(IN_NONBLOCK);
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(site->root, index->name, names[i], NULL);
        g_assert_cmpint(inotify_add_watch(fd, path, IN_MOVED_TO | IN_DELETE), ==, i + 1);
    }
    render(site, shown, index);

    GPtrArray *steps = g_ptr_array_new_with_free_func(g_free);
    _Alignas(struct inotify_event) char buffer[16 * 1024];
    ssize_t size = read(fd, buffer, sizeof buffer);
    for (const char *at = buffer; at - buffer < size;) {
        const struct inotify_event *event = (const void *)at;
        if (event->len && g_str_equal(event->name, "index.json"))
            g_ptr_array_add(steps, g_strconcat(event->mask & IN_DELETE ? "-" : "+",
                                               names[event->wd - 1], NULL));
        at += sizeof *event + event->len;
    }
    return steps;
}

static void test_order(Site *site)
{
    g_autoptr(PwIndex) shown = site_index("a", APP1 " lib==1", LIB1 " old", OLD1, NULL);
    g_autoptr(PwIndex) index = site_index("a", APP2 " lib==2", LIB2, NULL);
    render(site, NULL, shown);
    assert_texts(watch_render(site, shown, shown), "");
    assert_texts(watch_render(site, shown, index), "+lib, +app, +., +app, +lib, -old");
    g_assert_false(site_has(site, "a/old"));
    assert_texts(pw_pages_verify(site->root, index), "");
}

static void test_files_alone_leave_the_root(Site *site)
{
    g_autoptr(PwIndex) shown = site_index("a", APP1, LIB1, LIB2, OLD1, NULL);
    g_autoptr(PwIndex) index = site_index("a", APP1, APP2, LIB2, OLD1, NULL);
    index->snapshot = 2;
    render(site, NULL, shown);
    assert_texts(watch_render(site, shown, index), "+app, +lib");
}

/* A directory where a file should go stops the batch at that step. */
static void test_interrupted(Site *site)
{
    g_autoptr(PwIndex) shown = site_index("a", APP1 " lib==1", LIB1 " old", OLD1, NULL);
    g_autoptr(PwIndex) index = site_index("a", APP2 " lib==2", LIB2, NULL);
    render(site, NULL, shown);
    site_remove(site, "a/app/index.html");
    site_write(site, "a/app/index.html/obstacle", "");
    g_assert_false(pw_pages_render(site->root, shown, index, NULL));
    g_assert_true(site_says(site, "a/lib/index.html", LIB1));
    g_assert_true(site_says(site, "a/lib/index.html", LIB2));
    g_assert_true(site_has(site, "a/old/index.html"));

    site_remove(site, "a/app/index.html");
    render(site, shown, index);
    assert_texts(pw_pages_verify(site->root, index), "");
}

static void test_final_pages_stay_final(Site *site)
{
    g_autoptr(PwIndex) shown = site_index("a", APP1 " lib==1", LIB1, OLD1, NULL);
    g_autoptr(PwIndex) index = site_index("a", APP2 " lib==2", LIB2, OLD1, NULL);
    render(site, NULL, index);
    assert_texts(watch_render(site, shown, index), "");
}

static void test_mending(Site *site)
{
    g_autoptr(PwIndex) before = site_index("a", APP1, LIB1, OLD1, NULL);
    g_autoptr(PwIndex) index = site_index("a", APP1, LIB1, NULL);
    render(site, NULL, before);
    render(site, index, index);
    site_remove(site, "a/app/index.json.gz");
    site_write(site, "a/lib/index.html", "damaged");
    site_write(site, "a/old/index.html", "someone's own");
    site_write(site, "a/notes/index.html", "someone's own");
    assert_texts(pw_pages_verify(site->root, index),
                 "a/app/index.json.gz is missing, a/lib/index.html differs from the database, "
                 "a/old is left over: the index has no such project");

    render(site, NULL, index);
    assert_texts(pw_pages_verify(site->root, index), "");
    g_assert_false(site_has(site, "a/old/index.json"));
    g_assert_true(site_says(site, "a/old/index.html", "someone's own"));
    g_assert_true(site_says(site, "a/notes/index.html", "someone's own"));
}

static void test_a_copied_page_is_not_ours(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a", APP1, NULL);
    render(site, NULL, index);
    g_autofree char *page = site_read(site, "a/app/index.html");
    site_write(site, "a/app-backup/index.html", page);
    render(site, NULL, index);
    g_assert_true(site_has(site, "a/app-backup/index.html"));
}

static void test_places(Site *site)
{
    g_autoptr(PwIndex) outer = site_index("a", APP1, NULL);
    g_autoptr(PwIndex) inner = site_index("a/lib", APP1, NULL);
    render(site, NULL, outer);
    render(site, NULL, inner);
    site_write(site, "a/mine/index.json.gz", "someone's own");
    site_write(site, "a/file", "someone's own");
    site_write(site, "a/beside/notes.txt", "someone's own");
    site_write(site, "browse/b/state.json", "{}");

    g_assert_true(pw_pages_check_place(site->root, "a", NULL, NULL));
    g_assert_true(pw_pages_check_place(site->root, "a", "app", NULL));
    g_assert_true(pw_pages_check_place(site->root, "a", "new", NULL));
    g_assert_true(pw_pages_check_place(site->root, "a", "beside", NULL));
    g_assert_false(pw_pages_check_place(site->root, "a", "mine", NULL));
    g_assert_false(pw_pages_check_place(site->root, "a", "file", NULL));
    g_assert_false(pw_pages_check_place(site->root, "a", "lib", NULL));
    g_assert_false(pw_pages_check_place(site->root, "a/app", NULL, NULL));
    g_assert_false(pw_pages_check_place(site->root, "b", NULL, NULL));

    g_autoptr(PwIndex) clashing = site_index("a", APP1, LIB1, NULL);
    g_assert_false(pw_pages_render(site->root, outer, clashing, NULL));
    assert_texts(pw_pages_verify(site->root, inner), "");
}

static void test_retiring_spares_inner_indexes(Site *site)
{
    g_autoptr(PwIndex) outer = site_index("a", APP1, NULL);
    g_autoptr(PwIndex) inner = site_index("a/b", APP1, NULL);
    render(site, NULL, inner);
    render(site, NULL, outer);
    assert_texts(pw_readback_find_indexes(site->root, NULL), "a, a/b");
    g_assert_true(pw_pages_remove(site->root, outer, NULL));
    assert_texts(pw_readback_find_indexes(site->root, NULL), "a/b");
    assert_texts(pw_pages_verify(site->root, inner), "");
    g_assert_true(pw_pages_remove(site->root, inner, NULL));
    assert_texts(pw_fs_list(site->root, NULL), "");
}

static void test_reading_back(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a/b", APP1, NULL);
    g_autoptr(PwEntry) wheel = site_wheel(LIB1, NULL);
    g_autoptr(PwEntry) local =
        pw_entry_new(&(PwEntry){wheel->file, PW_ORIGIN_LOCAL, .yanked_here = ""});
    g_autoptr(PwEntry) yanked = yanked_upstream(LIB2, "<bad> \"é\"", ">=3.6.*");
    pw_index_put(index, local);
    pw_index_put(index, yanked);
    index->snapshot = 7;
    index->hold = g_strdup("abc");
    render(site, NULL, index);
    for (const char *const *name = (const char *const[]){"json", "json.gz", "html", "html.gz", 0};
         *name; name++) {
        g_autofree char *path = g_strconcat("a/b/index.", *name, NULL);
        site_remove(site, path);
    }
    site_write(site, "a/b/lib/index.json", "{\"files\": [{\"filename\": \"../x.whl\"}]}");

    assert_texts(pw_readback_find_indexes(site->root, NULL), "a/b");
    g_assert_cmpuint(pw_readback_snapshot(site->root, "a/b"), ==, 7);
    g_assert_cmpuint(pw_readback_snapshot(site->root, "a"), ==, 0);
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PwIndex) read = pw_readback_index(site->root, "a/b", damage, NULL);
    g_assert_cmpuint(damage->len, ==, 0);
    render(site, NULL, read);
    assert_texts(pw_pages_verify(site->root, index), "");
}

static void test_reading_names_damage(Site *site)
{
    g_autoptr(PwIndex) index = site_index("a", APP1, LIB1, OLD1, NULL);
    render(site, NULL, index);
    site_remove(site, "a/app");
    site_write(site, "a/lib/index.json.gz", "damaged");
    site_write(site, "a/lib/index.json",
               "{\"files\": [{\"filename\": \"" LIB1 "\", \"hashes\": {\"sha256\": \"../..\"}}]}");
    GPtrArray *damage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PwIndex) read = pw_readback_index(site->root, "a", damage, NULL);
    assert_texts(damage,
                 "cannot read a/app/index.json or its .gz: it is missing, "
                 "cannot read a/lib/index.json or its .gz: the sha256 of " LIB1 " is not valid");
    assert_texts(pw_text_sorted_keys(read->projects), "old");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    site_add_test("/pages/links", test_links);
    site_add_test("/pages/empty-index", test_empty_index);
    site_add_test("/pages/order", test_order);
    site_add_test("/pages/files-alone-leave-the-root", test_files_alone_leave_the_root);
    site_add_test("/pages/interrupted", test_interrupted);
    site_add_test("/pages/final-pages-stay-final", test_final_pages_stay_final);
    site_add_test("/pages/mending", test_mending);
    site_add_test("/pages/a-copied-page-is-not-ours", test_a_copied_page_is_not_ours);
    site_add_test("/pages/places", test_places);
    site_add_test("/pages/retiring-spares-inner-indexes", test_retiring_spares_inner_indexes);
    site_add_test("/pages/reading-back", test_reading_back);
    site_add_test("/pages/reading-names-damage", test_reading_names_damage);
    return g_test_run();
}
