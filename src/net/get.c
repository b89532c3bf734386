/* pw_net_get(): a transfer whose sink is memory. */
#include "base/text.h"
#include "net/stream.h"

typedef struct {
    PwReplyFunc done;
    void *data;
    char *url;
    size_t limit;
    bool not_modified;
    char *final_url, *content_type, *etag, *last_modified;
    GString *body;
} Get;

static bool on_head(const PwHead *head, void *data, GError **error G_GNUC_UNUSED)
{
    Get *get = data;
    get->not_modified = head->not_modified;
    pw_text_set(&get->final_url, head->url);
    pw_text_set(&get->content_type, head->content_type);
    pw_text_set(&get->etag, head->etag);
    pw_text_set(&get->last_modified, head->last_modified);
    g_string_truncate(get->body, 0);
    return true;
}

static bool on_body(const char *bytes, size_t size, void *data, GError **error)
{
    Get *get = data;
    if (get->body->len + size > get->limit)
        return pw_fail(error, PW_ERROR_INVALID, "%s is larger than the limit of %g MiB", get->url,
                       (double)get->limit / (1024 * 1024));
    g_string_append_len(get->body, bytes, (gssize)size);
    return true;
}

static void on_done(const GError *error, void *data)
{
    Get *get = data;
    g_autoptr(GBytes) body = g_string_free_to_bytes(get->body);
    PwReply reply = {
        .not_modified = get->not_modified,
        .body = body,
        .final_url = get->final_url,
        .content_type = get->content_type,
        .etag = get->etag,
        .last_modified = get->last_modified,
    };
    get->done(error ? &(PwReply){.error = error} : &reply, get->data);
    g_free(get->url);
    g_free(get->final_url);
    g_free(get->content_type);
    g_free(get->etag);
    g_free(get->last_modified);
    g_free(get);
}

void pw_net_get(PwNet *net, const PwRequest *request, PwReplyFunc done, void *data)
{
    static const PwSink sink = {.head = on_head, .body = on_body, .done = on_done};
    Get *get = g_new(Get, 1);
    *get = (Get){.done = done,
                 .data = data,
                 .url = g_strdup(request->url),
                 .limit = request->limit,
                 .body = g_string_new(NULL)};
    pw_net_stream(net, request, PW_LOAD_LIGHT, &sink, get);
}
