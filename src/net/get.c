/* pw_net_get(): a transfer whose sink is memory. */
#include "base/gzip.h"
#include "base/text.h"
#include "net/retry.h"
#include "net/stream.h"

typedef struct {
    PwReplyFunc done;
    void *data;
    PwTransfer *transfer;
    size_t limit;
    bool not_modified, is_gzipped;
    char *final_url, *content_type, *etag, *last_modified;
    GString *body;
} Get;

static bool on_head(const PwHead *head, void *data, GError **error G_GNUC_UNUSED)
{
    Get *get = data;
    get->not_modified = head->not_modified;
    get->is_gzipped = head->is_gzipped;
    pw_text_set(&get->final_url, head->url);
    pw_text_set(&get->content_type, head->content_type);
    pw_text_set(&get->etag, head->etag);
    pw_text_set(&get->last_modified, head->last_modified);
    g_string_truncate(get->body, 0);
    return true;
}

static bool check_size(const Get *get, size_t size, GError **error)
{
    return size <= get->limit ||
           pw_fail(error, PW_ERROR_INVALID, "%s is larger than the limit of %g MiB", get->final_url,
                   (double)get->limit / (1024 * 1024));
}

static bool on_body(const char *bytes, size_t size, void *data, GError **error)
{
    Get *get = data;
    return check_size(get, get->body->len + size, error) &&
           g_string_append_len(get->body, bytes, (gssize)size);
}

static GBytes *take_body(Get *get, GError **error)
{
    g_autoptr(GBytes) body = g_string_free_to_bytes(get->body);
    GBytes *plain = get->is_gzipped ? pw_gunzip(body, get->limit + 1) : NULL;
    if (plain)
        check_size(get, g_bytes_get_size(plain), error);
    return plain ?: g_steal_pointer(&body);
}

static void on_done(const GError *error, void *data)
{
    Get *get = data;
    g_autoptr(GError) too_large = NULL;
    g_autoptr(GBytes) body = take_body(get, &too_large);
    long status = pw_transfer_status(get->transfer);
    PwReply failure = {
        .error = error ?: too_large,
        .is_refused = status >= 400 && pw_fault_of_status(status) == PW_FAULT_REFUSED,
        .is_forbidden_anonymously = status == 403 && !pw_transfer_has_login(get->transfer)};
    PwReply reply = {
        .not_modified = get->not_modified,
        .body = body,
        .final_url = get->final_url,
        .content_type = get->content_type,
        .etag = get->etag,
        .last_modified = get->last_modified,
    };
    get->done(failure.error ? &failure : &reply, get->data);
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
    *get = (Get){.done = done, .data = data, .limit = request->limit, .body = g_string_new(NULL)};
    get->transfer = pw_net_stream(net, request, PW_LOAD_LIGHT, &sink, get);
}
