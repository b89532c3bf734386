#include "crawl/crawl.h"

#include "base/stop.h"
#include "crawl/href.h"
#include "pep/name.h"

/* An upstream, made ready when its first project is asked for. */
typedef struct {
    const PwUpstream *upstream;
    char *url;           /* without credentials; an index's ends in "/" */
    char *label;         /* for messages */
    PwFolder *folder;    /* NULL if it is remote */
    bool is_one_page;    /* by its URL */
    bool has_projects;   /* some project's own page has answered */
    PwProject *own_page; /* the links on the page at `url` itself, once that has been asked for */
    GError *error;       /* why no project can be read from it */
} Source;

struct PwCrawler {
    PwRemotePages pages;
    GHashTable *sources; /* PwUpstream to Source */
};

/* A query may hold a secret. */
static char *shown_url(const char *url)
{
    return url ? g_strndup(url, strcspn(url, "?")) : g_strdup("(no URL)");
}

static Source *source_new(const PwUpstream *upstream)
{
    Source *source = g_new0(Source, 1);
    source->upstream = upstream;
    source->url = upstream->url ? pw_href_upstream_url(upstream->url) : NULL;
    source->is_one_page = source->url && pw_upstream_is_one_page(source->url);
    g_autofree char *shown = shown_url(source->url);
    source->label =
        upstream->name ? g_strdup_printf("%s (%s)", upstream->name, shown) : g_strdup(shown);
    if (!upstream->url || !*upstream->url)
        pw_fail(&source->error, PW_ERROR_FAILED,
                "there is no upstream to ask: set `upstream` in [mirror], or give --upstream");
    else if (!source->url)
        pw_fail(&source->error, PW_ERROR_FAILED,
                "the upstream of [%s%s] is not an http, https or file URL",
                upstream->name ? "upstream " : "mirror", upstream->name ? upstream->name : "");
    else if (g_str_has_prefix(source->url, "file:") &&
             !(source->folder = pw_folder_open(upstream, source->url, &source->error)))
        pw_fail_prefix(&source->error, "upstream %s", source->label);
    return source;
}

static void source_free(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->folder, pw_folder_free);
    g_clear_pointer(&source->own_page, pw_project_free);
    g_clear_error(&source->error);
    g_free(source->label);
    g_free(source->url);
    g_free(source);
}

static Source *source_of(PwCrawler *crawler, const PwUpstream *upstream)
{
    if (!g_hash_table_contains(crawler->sources, upstream))
        g_hash_table_insert(crawler->sources, (void *)upstream, source_new(upstream));
    return g_hash_table_lookup(crawler->sources, upstream);
}

PwCrawler *pw_crawler_new(PwNet *net, const PwPageCache *cache, bool offline)
{
    PwCrawler *crawler = g_new(PwCrawler, 1);
    *crawler = (PwCrawler){
        {net, cache ? *cache : (PwPageCache){0}, offline, .workers = pw_workers_new(NULL, NULL)},
        g_hash_table_new_full(NULL, NULL, NULL, source_free)};
    return crawler;
}

void pw_crawler_free(PwCrawler *crawler)
{
    pw_workers_free(crawler->pages.workers);
    g_hash_table_unref(crawler->sources);
    g_free(crawler);
}

static void ask_for_own_page(PwCrawler *crawler, Source *source, bool reloads)
{
    if (source->own_page)
        return;
    source->own_page = pw_project_new(&(PwProjectKey){source->upstream, NULL}, source->label);
    pw_remote_pages_ask(&crawler->pages, source->url, reloads, source->own_page);
}

static PwProject *start_project(PwCrawler *crawler, const PwProjectKey *key, bool reloads)
{
    Source *source = source_of(crawler, key->source);
    PwProject *project = pw_project_new(key, source->label);
    g_autoptr(GError) error = NULL;
    if (source->error) {
        project->error = g_error_copy(source->error);
    } else if (source->folder) {
        if (!pw_stop_check(&error) || !pw_folder_read(source->folder, project, &error))
            pw_project_fail(project, error);
    } else if (source->is_one_page) {
        ask_for_own_page(crawler, source, reloads);
    } else {
        g_autofree char *url = g_strconcat(source->url, project->name, "/", NULL);
        pw_remote_pages_ask(&crawler->pages, url, reloads, project);
    }
    return project;
}

/* A web server's listing of a folder of wheels has a URL like an index's, and no project's page.
 * The list of projects at ".../simple/" is never that, and can be very large. */
static void ask_for_listings(PwCrawler *crawler, const GPtrArray *projects, bool reloads)
{
    PW_FOREACH(const PwProject, project, projects)
        source_of(crawler, project->source)->has_projects |= !project->error;
    PW_FOREACH(const PwProject, project, projects) {
        Source *source = source_of(crawler, project->source);
        if (pw_error_is(project->error, PW_ERROR_NOT_FOUND) && !source->folder &&
            !source->has_projects && !g_str_has_suffix(source->url, "simple/"))
            ask_for_own_page(crawler, source, reloads);
    }
}

static void take_from_own_page(const Source *source, PwProject *project)
{
    const PwProject *page = source->own_page;
    if (!page || (!source->is_one_page && !pw_error_is(project->error, PW_ERROR_NOT_FOUND)))
        return;
    if (page->error && source->is_one_page) {
        /* Whatever the cause, a missing page too, it fails every project alike. */
        project->error = g_error_copy(page->error);
        if (!pw_error_is(page->error, PW_ERROR_STOPPED))
            project->error->code = PW_ERROR_UNREACHABLE;
    } else if (pw_project_take_from(project, page)) {
        g_clear_error(&project->error);
    } else if (!project->error) {
        pw_project_fail(project, &(GError){PW_ERROR, PW_ERROR_NOT_FOUND, ""});
    }
}

static GPtrArray *read_projects(PwCrawler *crawler, const GPtrArray *keys, bool reloads)
{
    GPtrArray *projects = g_ptr_array_sized_new(keys->len);
    PW_FOREACH(const PwProjectKey, key, keys)
        g_ptr_array_add(projects, start_project(crawler, key, reloads));
    pw_remote_pages_wait(&crawler->pages);
    ask_for_listings(crawler, projects, reloads);
    pw_remote_pages_wait(&crawler->pages);
    PW_FOREACH(PwProject, project, projects)
        take_from_own_page(source_of(crawler, project->source), project);
    return projects;
}

GPtrArray *pw_crawler_read(PwCrawler *crawler, const GPtrArray *keys)
{
    return read_projects(crawler, keys, false);
}

/* Past every cache: a server that goes by dates would hide a change within the same second. */
static void read_all_remote(PwRemotePages *pages, const char *url, PwProject *top,
                            GPtrArray *projects)
{
    pw_remote_pages_ask(pages, url, true, top);
    pw_remote_pages_wait(pages);
    PW_FOREACH(const char, subpage, top->error ? NULL : top->subpages) {
        g_autofree char *name = pw_name_normalize(subpage);
        /* The index may have been named by its "index.html". */
        g_autofree char *folder = g_strndup(url, strcspn(url, "?"));
        strrchr(folder, '/')[1] = '\0';
        g_autofree char *address = g_strconcat(folder, subpage, "/", NULL);
        PwProject *project =
            pw_project_new_for_import(&(PwProjectKey){top->source, name}, top->upstream);
        g_ptr_array_add(projects, project);
        pw_remote_pages_ask(pages, address, true, project);
    }
    pw_remote_pages_wait(pages);
}

GPtrArray *pw_crawler_read_all(PwCrawler *crawler, const PwUpstream *upstream,
                               const PwPageFinder *finder)
{
    g_autofree char *url = pw_href_upstream_url(upstream->url);
    g_autofree char *label = shown_url(url);
    GPtrArray *projects = g_ptr_array_new_with_free_func((GDestroyNotify)pw_project_free);
    PwProject *top = pw_project_new_for_import(&(PwProjectKey){upstream, NULL}, label);
    if (!url)
        pw_fail(&top->error, PW_ERROR_FAILED, "that is not an http, https or file URL");
    else if (g_str_has_prefix(url, "file:"))
        pw_folder_read_all(url, finder, top, projects);
    else
        read_all_remote(&crawler->pages, url, top, projects);
    g_ptr_array_add(projects, top);
    return projects;
}

/* One filename may be listed in several accelerators' folders, so the same path comes first. */
static bool renew(PwLink *link, const PwProject *project)
{
    const PwLink *listed = pw_link_array_find(project->links, link->name);
    PW_FOREACH(const PwLink, variant, project->variants)
        listed = g_str_equal(variant->url, link->url) ? variant : listed;
    if (!listed || g_str_equal(pw_link_address(listed), pw_link_address(link)))
        return false;
    pw_link_take_address(link, listed);
    link->was_refused = false;
    g_clear_error(&link->error);
    return true;
}

PwLinkArray *pw_crawler_renew(PwCrawler *crawler, const PwLinkArray *links)
{
    g_autoptr(GHashTable) refused = g_hash_table_new_full(
        pw_project_key_hash, pw_project_key_equal, g_free, (GDestroyNotify)pw_link_array_unref);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    PW_FOREACH(PwLink, link, links) {
        if (!link->was_refused || !link->source || !link->source->url)
            continue;
        PwProjectKey key = {link->source, link->name->project};
        if (!g_hash_table_contains(refused, &key)) {
            PwProjectKey *copy = g_memdup2(&key, sizeof key);
            g_ptr_array_add(keys, copy);
            g_hash_table_insert(refused, copy, pw_link_array_borrowing());
        }
        pw_link_array_append(g_hash_table_lookup(refused, &key), link);
        g_clear_pointer(&source_of(crawler, link->source)->own_page, pw_project_free);
    }
    g_autoptr(GPtrArray) projects = read_projects(crawler, keys, true);
    g_ptr_array_set_free_func(projects, (GDestroyNotify)pw_project_free);
    PwLinkArray *renewed = pw_link_array_borrowing();
    PW_FOREACH(const PwProject, project, projects) {
        const PwLinkArray *of_project =
            g_hash_table_lookup(refused, &(PwProjectKey){project->source, project->name});
        PW_FOREACH(PwLink, link, of_project)
            if (renew(link, project))
                pw_link_array_append(renewed, link);
    }
    return renewed;
}
