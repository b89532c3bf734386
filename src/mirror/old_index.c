#include "mirror/old_index.h"

#include "base/stop.h"
#include "crawl/local_link.h"
#include "model/problem_sum.h"
#include "site/takeover.h"

typedef struct {
    const PwMirror *mirror;
    const PwImport *import;
    PwLinkArray *links; /* borrowed; a filename may come more than once */
    PwProblems *problems;
    GPtrArray *left_out;
} Reading;

static char *find_old_page(const char *path, void *config)
{
    return pw_takeover_old_page(config, path);
}

static bool is_another_index(const Reading *reading, const PwProject *page)
{
    if (!page->name || page->links->len)
        return false;
    g_autofree char *path = g_strconcat(reading->import->index->name, "/", page->name, NULL);
    return page->subpages->len || pw_config_index(reading->mirror->config, path);
}

static void take_page(const Reading *reading, const PwProject *page)
{
    const char *index = reading->import->index->name;
    if (is_another_index(reading, page)) {
        pw_events_note(reading->mirror->opening.events,
                       "%s: %s is an index of its own, so it is not part of this import", index,
                       page->name);
        return;
    }
    if (page->error) {
        bool is_absent = pw_error_is(page->error, PW_ERROR_NOT_FOUND);
        pw_problems_add(
            reading->problems, is_absent ? PW_PROBLEM_BAD_LINK : PW_PROBLEM_FETCH_FAILED, index,
            page->name, "%s\n%s", page->error->message,
            is_absent ? "the list of projects names it"
                      : "none of its files is imported; import again when it can be read");
        return;
    }
    pw_problems_add_all(reading->problems, page->warnings, index);
    PW_FOREACH(const char, name, page->skipped)
        g_ptr_array_add(reading->left_out, g_strdup(name));
    g_ptr_array_extend(&reading->links->untyped, &page->links->untyped, NULL, NULL);
    g_ptr_array_extend(&reading->links->untyped, &page->variants->untyped, NULL, NULL);
}

static unsigned rank(const PwLink *link, const PwIndexConfig *index)
{
    return pw_accelerator_rank(pw_accelerator_of_file(link->name, link->url),
                               pw_index_accelerator(index));
}

/* Of the links to one filename, the one for the index's accelerator; else the first. */
static PwLinkArray *choose_links(PwLinkArray *all, const PwIndexConfig *index)
{
    PwLinkArray *chosen = pw_link_array_new();
    PwLink *best = NULL;
    pw_link_array_sort(all);
    PW_FOREACH(PwLink, link, all) {
        bool is_repeat = best && g_str_equal(best->name->text, link->name->text);
        if (is_repeat && rank(link, index) <= rank(best, index))
            continue;
        if (is_repeat)
            g_ptr_array_remove_index(&chosen->untyped, chosen->len - 1);
        best = link;
        pw_link_array_append(chosen, pw_link_ref(link));
    }
    return chosen;
}

static void fail_top(const PwProject *top, GError **error)
{
    if (pw_error_is(top->error, PW_ERROR_NOT_FOUND))
        pw_fail(error, PW_ERROR_FAILED,
                "%s has no list of projects, or none that we may read\n"
                "check the URL and its login; or copy the tree here, and import the folder",
                top->upstream);
    else
        pw_fail_with(error, g_error_copy(top->error));
}

PwLinkArray *pw_old_index_read(PwFetcher *fetcher, const PwImport *import, PwProblems *problems,
                               GPtrArray *left_out, GError **error)
{
    const PwConfig *config = fetcher->mirror->config;
    PwPageFinder finder = {find_old_page, (void *)config};
    g_autoptr(GPtrArray) pages =
        pw_crawler_read_all(fetcher->crawler, import->source, import->is_in_place ? &finder : NULL);
    const PwProject *top = g_ptr_array_index(pages, pages->len - 1);
    if (!pw_stop_check(error))
        return NULL;
    if (top->error) {
        fail_top(top, error);
        return NULL;
    }

    g_autoptr(PwLinkArray) all = pw_link_array_borrowing();
    g_autoptr(PwProblems) found = pw_problems_new();
    Reading reading = {fetcher->mirror, import, all, found, left_out};
    PW_FOREACH(const PwProject, page, pages)
        take_page(&reading, page);
    pw_policy_apply(&import->index->policy, found);
    pw_problems_sum_up(found, "repair the pages, and import again");
    pw_problems_add_all(problems, found, import->index->name);
    if (all->len == 0) {
        pw_fail(error, PW_ERROR_FAILED,
                "%s lists no wheel or sdist%s\ngive the URL or folder of one index, as pip's "
                "--index-url or --find-links would have it",
                top->upstream, import->is_in_place ? ", apart from pinwheel's own pages" : "");
        return NULL;
    }
    PwLinkArray *links = choose_links(all, import->index);
    g_autofree char *folder = g_filename_from_uri(import->source->url, NULL, NULL);
    PW_FOREACH(PwLink, link, folder ? links : NULL)
        pw_local_link_resolve(link, folder, config);
    return links;
}
