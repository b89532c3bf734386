#include "site/page.h"

#include "base/gzip.h"
#include "base/text.h"
#include "pep/name.h"
#include "site/owner.h"
#include "site/simple.h"

PwPage *pw_page_new(const char *root, const char *index, const char *project)
{
    g_autofree char *directory = g_build_filename(root, index, project, NULL);
    PwPage *page = g_new0(PwPage, 1);
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        page->paths[i] = g_strconcat(directory, "/", pw_layout_page_files[i], NULL);
    page->mark = project ? pw_owner_project_mark(project) : g_strdup(PW_GENERATOR_INDEX);
    return page;
}

void pw_page_free(PwPage *page)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++) {
        g_free(page->paths[i]);
        g_bytes_unref(page->pending[i]);
    }
    g_free(page->mark);
    g_free(page);
}

/* Takes `text`. */
static void plan_format(PwPage *page, PwPageFile plain, PwPageFile packed, GBytes *text)
{
    if (!pw_owner_file_holds(page->paths[plain], text))
        page->pending[plain] = g_bytes_ref(text);
    if (!pw_owner_file_holds(page->paths[packed], text))
        page->pending[packed] = pw_gzip(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_bytes_unref(text);
}

void pw_page_plan_project(PwPage *page, const char *index, const PwEntryArray *entries)
{
    plan_format(page, PW_PAGE_JSON, PW_PAGE_JSON_GZ, pw_simple_project_json(index, entries));
    plan_format(page, PW_PAGE_HTML, PW_PAGE_HTML_GZ, pw_simple_project_html(index, entries));
}

void pw_page_plan_index(PwPage *page, const PwIndex *index)
{
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    plan_format(page, PW_PAGE_JSON, PW_PAGE_JSON_GZ, pw_simple_index_json(projects));
    plan_format(page, PW_PAGE_HTML, PW_PAGE_HTML_GZ, pw_simple_index_html(projects));
}

/* One damaged mark does not give the page away: only one that none of its files disputes. */
static bool is_another_page(const PwPage *page, PwPageFile file)
{
    return pw_owner_of(page->paths[file], page->mark) == PW_OWNER_OTHER && !pw_page_exists(page);
}

bool pw_page_write(const PwPage *page, PwBatch *batch, GError **error)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++) {
        GBytes *bytes = page->pending[i];
        if (!bytes)
            continue;
        if (is_another_page(page, i))
            return pw_owner_fail_taken(page->paths[i], error);
        if (!pw_batch_write(batch, page->paths[i], bytes, error))
            return false;
    }
    return true;
}

void pw_page_remove(const PwPage *page, bool known, PwBatch *batch)
{
    for (unsigned i = PW_PAGE_FILES; i-- > 0;) {
        PwOwner owner = pw_owner_of(page->paths[i], page->mark);
        /* The removal of a missing file still prunes the directory that a killed run left. */
        if (owner == PW_OWNER_US || owner == PW_OWNER_NOBODY ||
            (known && g_file_test(page->paths[i], G_FILE_TEST_IS_REGULAR) &&
             !is_another_page(page, i)))
            pw_batch_remove(batch, page->paths[i]);
    }
}

bool pw_page_exists(const PwPage *page)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        if (pw_owner_of(page->paths[i], page->mark) == PW_OWNER_US)
            return true;
    return false;
}

bool pw_page_project_exists(const char *root, const char *index, const char *name)
{
    if (!pw_name_is_valid(name))
        return false;
    g_autoptr(PwPage) page = pw_page_new(root, index, name);
    return pw_page_exists(page);
}

char *pw_page_state_path(const char *root, const char *index)
{
    return g_build_filename(root, PW_BROWSE_FOLDER, index, PW_STATE_FILE, NULL);
}
