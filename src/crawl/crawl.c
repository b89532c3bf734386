#include "crawl/crawl.h"

#include "base/stop.h"
#include "base/workers.h"
#include "crawl/folder.h"
#include "crawl/href.h"
#include "crawl/upstream_page.h"

#define ACCEPT                                                                                     \
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "             \
    "text/html;q=0.1"

/* A larger page is read by itself, so that memory does not grow with the number of cores. */
#define SMALL_PAGE_SIZE (1024 * 1024)

/* An upstream, made ready when its first project is asked for. */
typedef struct {
    char *url;        /* ends in "/" */
    char *label;      /* for messages */
    PwFolder *folder; /* NULL if it is remote */
    GError *error;    /* why no project can be read from it */
} Source;

struct PwCrawler {
    const PwConfig *config;
    PwNet *net;
    PwPageCache cache;
    bool offline;
    GHashTable *sources; /* PwUpstream to Source */
    PwWorkers *workers;
};

/* One remote page on its way. */
typedef struct {
    PwCrawler *crawler;
    PwProject *project;
    char *url;
    PwPageCopy *copy;   /* from the cache, or NULL */
    PwPageCopy *answer; /* while it is read */
    bool is_unchanged;
    GError *error; /* from that reading */
} Visit;

static Source *source_new(const PwUpstream *upstream)
{
    Source *source = g_new0(Source, 1);
    source->url = upstream->url ? pw_href_index_url(upstream->url) : NULL;
    const char *shown = source->url ? source->url : "(no URL)";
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
             !(source->folder = pw_folder_open(source->url, &source->error)))
        pw_fail_prefix(&source->error, "upstream %s", source->label);
    return source;
}

static void source_free(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->folder, pw_folder_free);
    g_clear_error(&source->error);
    g_free(source->label);
    g_free(source->url);
    g_free(source);
}

static const Source *source_of(PwCrawler *crawler, const PwUpstream *upstream)
{
    if (!g_hash_table_contains(crawler->sources, upstream))
        g_hash_table_insert(crawler->sources, (void *)upstream, source_new(upstream));
    return g_hash_table_lookup(crawler->sources, upstream);
}

PwCrawler *pw_crawler_new(const PwConfig *config, PwNet *net, const PwPageCache *cache,
                          bool offline)
{
    PwCrawler *crawler = g_new(PwCrawler, 1);
    *crawler = (PwCrawler){config,
                           net,
                           cache ? *cache : (PwPageCache){0},
                           offline,
                           g_hash_table_new_full(NULL, NULL, NULL, source_free),
                           pw_workers_new(NULL, NULL)};
    return crawler;
}

void pw_crawler_free(PwCrawler *crawler)
{
    pw_workers_free(crawler->workers);
    g_hash_table_unref(crawler->sources);
    g_free(crawler);
}

static void set_failure(PwProject *project, const GError *cause)
{
    if (pw_error_is(cause, PW_ERROR_NOT_FOUND))
        pw_fail(&project->error, PW_ERROR_NOT_FOUND, "upstream %s has no project %s",
                project->upstream, project->name);
    else if (pw_error_is(cause, PW_ERROR_STOPPED))
        project->error = g_error_copy(cause);
    else
        project->error = g_error_new(cause->domain, cause->code, "upstream %s: %s",
                                     project->upstream, cause->message);
}

static bool read_copy(const Visit *visit, const PwPageCopy *copy, GError **error)
{
    if (!copy->body)
        return pw_fail(error, PW_ERROR_NOT_FOUND, "no such project");
    return pw_upstream_page_read(visit->project, g_bytes_get_data(copy->body, NULL),
                                 g_bytes_get_size(copy->body), copy->content_type,
                                 copy->final_url ? copy->final_url : visit->url, error) ||
           pw_fail_prefix(error, "%s", visit->url);
}

static bool same_copy(const PwPageCopy *a, const PwPageCopy *b)
{
    if (!a->body || !b->body)
        return a->body == b->body;
    return g_strcmp0(a->final_url, b->final_url) == 0 && g_strcmp0(a->etag, b->etag) == 0 &&
           g_strcmp0(a->last_modified, b->last_modified) == 0 &&
           g_strcmp0(a->content_type, b->content_type) == 0 && g_bytes_equal(a->body, b->body);
}

static void remember(const Visit *visit, const PwPageCopy *copy)
{
    const PwPageCache *cache = &visit->crawler->cache;
    if (cache->store && !(visit->copy && same_copy(visit->copy, copy)))
        cache->store(visit->url, copy, cache->data);
}

static void end_visit(Visit *visit, const GError *error)
{
    if (error)
        set_failure(visit->project, error);
    g_clear_pointer(&visit->copy, pw_page_copy_free);
    g_free(visit->url);
    g_free(visit);
}

/* net/ lets a 304 through only if the request had a condition, which takes a copy with a body. */
static PwPageCopy *copy_of_reply(const Visit *visit, const PwReply *reply)
{
    const PwPageCopy *old = reply->not_modified ? visit->copy : NULL;
    PwPageCopy *copy = g_new(PwPageCopy, 1);
    *copy = (PwPageCopy){.final_url = g_strdup(reply->final_url),
                         .etag = g_strdup(old ? old->etag : reply->etag),
                         .last_modified = g_strdup(old ? old->last_modified : reply->last_modified),
                         .content_type = g_strdup(old ? old->content_type : reply->content_type),
                         .body = g_bytes_ref(old ? old->body : reply->body)};
    return copy;
}

static void ask(Visit *visit);

/* Our copy is damaged, and its validators would keep it for ever. */
static void ask_afresh(Visit *visit)
{
    g_clear_pointer(&visit->copy, pw_page_copy_free);
    ask(visit);
}

static void read_answer(void *data)
{
    Visit *visit = data;
    read_copy(visit, visit->answer, &visit->error);
}

static void on_answer_read(void *data)
{
    Visit *visit = data;
    g_autoptr(GError) error = g_steal_pointer(&visit->error);
    if (!error)
        remember(visit, visit->answer);
    g_clear_pointer(&visit->answer, pw_page_copy_free);
    if (error && visit->is_unchanged)
        ask_afresh(visit);
    else
        end_visit(visit, error);
}

/* Most pages are read on other cores while the requests go on. */
static void take_answer(Visit *visit, const PwReply *reply)
{
    visit->is_unchanged = reply->not_modified;
    visit->answer = copy_of_reply(visit, reply);
    size_t size = g_bytes_get_size(visit->answer->body);
    pw_workers_collect(visit->crawler->workers, false);
    if (size <= SMALL_PAGE_SIZE && pw_upstream_page_is_json(visit->answer->content_type)) {
        pw_workers_submit(visit->crawler->workers,
                          (PwTask){read_answer, on_answer_read, visit, .memory = size});
    } else {
        read_answer(visit);
        on_answer_read(visit);
    }
}

static void on_reply(const PwReply *reply, void *data)
{
    Visit *visit = data;
    if (pw_error_is(reply->error, PW_ERROR_NOT_FOUND))
        remember(visit, &(PwPageCopy){.final_url = visit->url});
    if (reply->error)
        end_visit(visit, reply->error);
    else
        take_answer(visit, reply);
}

static void ask(Visit *visit)
{
    PwRequest request = {.url = visit->url, .accept = ACCEPT, .limit = PW_PAGE_MAX_SIZE};
    if (visit->copy && visit->copy->body) {
        /* A date misses a second change within its second, so it is only for want of an ETag. */
        request.etag = visit->copy->etag;
        request.last_modified = request.etag ? NULL : visit->copy->last_modified;
    }
    pw_net_get(visit->crawler->net, &request, on_reply, visit);
}

static void answer_from_cache(Visit *visit)
{
    g_autoptr(GError) error = NULL;
    if (visit->copy)
        read_copy(visit, visit->copy, &error);
    else
        pw_fail(&error, PW_ERROR_FAILED,
                "the page of %s is not cached: sync once without --offline", visit->project->name);
    end_visit(visit, error);
}

static void start_visit(PwCrawler *crawler, const Source *source, PwProject *project)
{
    const PwPageCache *cache = &crawler->cache;
    char *url = g_strconcat(source->url, project->name, "/", NULL);
    Visit *visit = g_new(Visit, 1);
    *visit = (Visit){crawler, project, url, cache->load ? cache->load(url, cache->data) : NULL,
                     .answer = NULL};
    if (crawler->offline)
        answer_from_cache(visit);
    else
        ask(visit);
}

static PwProject *start_project(PwCrawler *crawler, const PwProjectKey *key)
{
    const Source *source = source_of(crawler, key->source);
    PwProject *project = pw_project_new(key, source->label);
    g_autoptr(GError) error = NULL;
    if (source->error)
        project->error = g_error_copy(source->error);
    else if (!source->folder)
        start_visit(crawler, source, project);
    else if (!pw_stop_check(&error) || !pw_folder_read(source->folder, project, &error))
        set_failure(project, error);
    return project;
}

GPtrArray *pw_crawler_read(PwCrawler *crawler, const GPtrArray *keys)
{
    GPtrArray *projects = g_ptr_array_sized_new(keys->len);
    PW_FOREACH(const PwProjectKey, key, keys)
        g_ptr_array_add(projects, start_project(crawler, key));
    pw_net_run(crawler->net);
    while (!pw_workers_are_idle(crawler->workers)) {
        pw_workers_collect(crawler->workers, true);
        pw_net_run(crawler->net);
    }
    return projects;
}
