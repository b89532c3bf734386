#include "crawl/remote_page.h"

#include "base/digest.h"
#include "crawl/upstream_page.h"

#define ACCEPT                                                                                     \
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "             \
    "text/html;q=0.1"

/* A larger page is read by itself, so that memory does not grow with the number of cores. */
#define SMALL_PAGE_SIZE (1024 * 1024)
/* Waking a worker costs as much as reading a short page, so it gets this much at a time. */
#define BATCH_SIZE (64 * 1024)

typedef struct {
    PwRemotePages *pages;
    PwProject *project;
    char *url;
    char *shown;        /* without the query, which may hold a token */
    char *key;          /* in the cache */
    PwPageCopy *cached; /* or NULL */
    PwPageCopy *answer; /* while it is read */
    bool is_unchanged;
    GError *error; /* from that reading */
} Request;

static bool read_copy(const Request *request, const PwPageCopy *copy, GError **error)
{
    if (!copy->body && copy->is_forbidden)
        return pw_fail(error, PW_ERROR_NOT_FOUND,
                       "HTTP 403, and no credentials were sent; if it needs some, put them in its "
                       "URL or in `netrc`");
    if (!copy->body)
        return pw_fail(error, PW_ERROR_NOT_FOUND, "404");
    return pw_upstream_page_read(request->project, g_bytes_get_data(copy->body, NULL),
                                 g_bytes_get_size(copy->body), copy->content_type,
                                 copy->final_url ?: request->shown, error) ||
           pw_fail_prefix(error, "%s", request->shown);
}

static bool same_copy(const PwPageCopy *a, const PwPageCopy *b)
{
    if (!a->body || !b->body)
        return a->body == b->body && a->is_forbidden == b->is_forbidden;
    return g_strcmp0(a->final_url, b->final_url) == 0 && g_strcmp0(a->etag, b->etag) == 0 &&
           g_strcmp0(a->last_modified, b->last_modified) == 0 &&
           g_strcmp0(a->content_type, b->content_type) == 0 && g_bytes_equal(a->body, b->body);
}

static void store(const Request *request, const PwPageCopy *copy)
{
    const PwPageCache *cache = &request->pages->cache;
    if (cache->store && !(request->cached && same_copy(request->cached, copy)))
        cache->store(request->key, copy, cache->data);
}

/* A copy without its signatures serves --offline, but must never be confirmed by a 304. */
static void store_answer(const Request *request)
{
    const PwPageCopy *answer = request->answer;
    g_autoptr(GBytes) body =
        request->project->has_secrets ? pw_upstream_page_without_secrets(answer->body) : NULL;
    PwPageCopy redacted = {answer->final_url, .content_type = answer->content_type, .body = body};
    store(request, body ? &redacted : answer);
}

static void end_request(Request *request, const GError *error)
{
    request->project->is_refused |= pw_error_is(error, PW_ERROR_INVALID);
    if (error)
        pw_project_fail(request->project, error);
    g_clear_pointer(&request->cached, pw_page_copy_free);
    g_free(request->url);
    g_free(request->shown);
    g_free(request->key);
    g_free(request);
}

/* net/ lets a 304 through only if the request had a condition, which takes a copy with a body. */
static PwPageCopy *copy_of_reply(const Request *request, const PwReply *reply)
{
    const PwPageCopy *old = reply->not_modified ? request->cached : NULL;
    PwPageCopy *copy = g_new(PwPageCopy, 1);
    *copy = (PwPageCopy){.final_url = g_strdup(reply->final_url),
                         .etag = g_strdup(old ? old->etag : reply->etag),
                         .last_modified = g_strdup(old ? old->last_modified : reply->last_modified),
                         .content_type = g_strdup(old ? old->content_type : reply->content_type),
                         .body = old ? g_bytes_ref(old->body)
                                     : pw_upstream_page_as_utf8(reply->body, reply->content_type)};
    return copy;
}

static void send_request(Request *request, bool reloads);

static void read_answer(Request *request)
{
    read_copy(request, request->answer, &request->error);
}

static void on_answer_read(Request *request)
{
    g_autoptr(GError) error = g_steal_pointer(&request->error);
    if (!error)
        store_answer(request);
    g_clear_pointer(&request->answer, pw_page_copy_free);
    if (error && request->is_unchanged)
        send_request(request, true); /* Our copy is damaged, and a 304 would keep it for ever. */
    else
        end_request(request, error);
}

static void read_batch(void *data)
{
    const GPtrArray *batch = data;
    PW_FOREACH(Request, request, batch)
        read_answer(request);
}

static void on_batch_read(void *data)
{
    g_autoptr(GPtrArray) batch = data;
    PW_FOREACH(Request, request, batch)
        on_answer_read(request);
}

static void submit_batch(PwRemotePages *pages)
{
    if (pages->batch)
        pw_workers_submit(pages->workers,
                          (PwTask){read_batch, on_batch_read, g_steal_pointer(&pages->batch),
                                   .memory = pages->batch_size});
    pages->batch_size = 0;
}

static void add_to_batch(PwRemotePages *pages, Request *request, size_t size)
{
    pages->batch = pages->batch ?: g_ptr_array_new();
    g_ptr_array_add(pages->batch, request);
    pages->batch_size += size;
    if (pages->batch_size >= BATCH_SIZE)
        submit_batch(pages);
}

/* Most pages are read on other cores while the requests go on. */
static void take_answer(Request *request, const PwReply *reply)
{
    request->is_unchanged = reply->not_modified;
    request->answer = copy_of_reply(request, reply);
    size_t size = g_bytes_get_size(request->answer->body);
    pw_workers_collect(request->pages->workers, false);
    if (size <= SMALL_PAGE_SIZE && pw_upstream_page_is_json(request->answer->content_type)) {
        add_to_batch(request->pages, request, size);
    } else {
        read_answer(request);
        on_answer_read(request);
    }
}

static void on_reply(const PwReply *reply, void *data)
{
    Request *request = data;
    /* A bucket that may not be listed answers 403 for a key that it lacks. */
    if (pw_error_is(reply->error, PW_ERROR_NOT_FOUND) || reply->is_forbidden_anonymously) {
        PwPageCopy absence = {request->shown, .is_forbidden = reply->is_forbidden_anonymously};
        g_autoptr(GError) error = NULL;
        store(request, &absence);
        read_copy(request, &absence, &error);
        end_request(request, error);
    } else if (reply->error) {
        request->project->is_refused = reply->is_refused;
        end_request(request, reply->error);
    } else {
        take_answer(request, reply);
    }
}

static void send_request(Request *request, bool reloads)
{
    PwRequest get = {.url = request->url,
                     .upstream = request->project->source,
                     .accept = ACCEPT,
                     .limit = PW_PAGE_MAX_SIZE,
                     .freshness = reloads ? PW_FRESHNESS_RELOADED : PW_FRESHNESS_REVALIDATED};
    if (!reloads && request->cached && request->cached->body) {
        /* A date misses a second change within its second, so it is only for want of an ETag. */
        get.etag = request->cached->etag;
        get.last_modified = get.etag ? NULL : request->cached->last_modified;
    }
    pw_net_get(request->pages->net, &get, on_reply, request);
}

static void answer_from_cache(Request *request)
{
    g_autoptr(GError) error = NULL;
    if (request->cached)
        read_copy(request, request->cached, &error);
    else
        pw_fail(&error, PW_ERROR_FAILED,
                "the page of %s is not cached: sync once without --offline",
                request->project->name ?: "links");
    end_request(request, error);
}

void pw_remote_pages_ask(PwRemotePages *pages, const char *url, bool reloads, PwProject *project)
{
    Request *request = g_new(Request, 1);
    *request = (Request){pages, project, g_strdup(url), .shown = g_strndup(url, strcspn(url, "?"))};
    g_autofree char *digest = strchr(url, '?') ? pw_sha256(url, strlen(url)) : NULL;
    request->key = g_strconcat(request->shown, digest ? "?" : NULL, digest, NULL);
    request->cached = pages->cache.load ? pages->cache.load(request->key, pages->cache.data) : NULL;
    if (pages->offline)
        answer_from_cache(request);
    else
        send_request(request, reloads);
}

void pw_remote_pages_wait(PwRemotePages *pages)
{
    pw_net_run(pages->net);
    while (pages->batch || !pw_workers_are_idle(pages->workers)) {
        submit_batch(pages);
        pw_workers_collect(pages->workers, true);
        pw_net_run(pages->net);
    }
}
