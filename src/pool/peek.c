#include "pool/peek.h"

#include "pool/blob.h"
#include "pool/pieces.h"

/* libzip looks for the directory's end in this much of the file. METADATA is often there too. */
#define TAIL_SIZE ((gint64)65 * 1024)
/* To learn the size, where no page states it: some file hosts refuse a suffix range. */
#define PROBE_SIZE ((gint64)4 * 1024)
#define MOST_REQUESTS 8
#define MOST_BYTES ((gint64)32 * 1024 * 1024)

typedef struct {
    PwPool *pool;
    PwLink *link;
    gint64 size; /* -1 until known */
    PwPieces *pieces;
    unsigned requests;
    gint64 asked; /* bytes, in all */

    PwTransfer *transfer;
    PwExtent range;
    GByteArray *body;
    bool needs_whole_file;
} Peek;

static void ask(Peek *peek, PwExtent range);

static void end_peek(Peek *peek)
{
    peek->pool->waiting--;
    pw_pieces_free(peek->pieces);
    g_clear_pointer(&peek->body, g_byte_array_unref);
    g_free(peek);
}

static PwRange on_range(void *data)
{
    const Peek *peek = data;
    return (PwRange){peek->range.start, peek->range.end, NULL};
}

static bool on_head(const PwHead *head, void *data, GError **error)
{
    Peek *peek = data;
    if (!head->is_partial ||
        (head->start == 0 && head->total >= 0 && head->total <= peek->range.end)) {
        bool goes_on = pw_blob_adopt(peek->pool, peek->link, peek->transfer, head, error);
        end_peek(peek);
        return goes_on;
    }
    peek->size = peek->size < 0 ? head->total : peek->size;
    peek->needs_whole_file = peek->size < 0 || (head->total >= 0 && head->total != peek->size);
    g_byte_array_set_size(peek->body, 0);
    return !peek->needs_whole_file;
}

static bool on_body(const char *bytes, size_t size, void *data, GError **error G_GNUC_UNUSED)
{
    Peek *peek = data;
    size_t room = (size_t)(peek->range.end - peek->range.start) - peek->body->len;
    g_byte_array_append(peek->body, (const guint8 *)bytes, (unsigned)MIN(size, room));
    return size <= room;
}

/* Bytes that no hash has vouched for never rule a file out: the whole download will. */
static bool read_or_ask_again(Peek *peek)
{
    g_auto(PwContents) contents = {0};
    PwExtent gap;
    if (pw_pieces_read_wheel(peek->pieces, peek->size, &contents, &gap) &&
        pw_contents_apply(&contents, peek->link, NULL))
        peek->link->size = peek->size;
    /* The directory runs up to the tail, so all of that gap is needed. A member's is not. */
    gint64 length = gap.end - gap.start;
    if (contents.dist_info || length > MOST_BYTES / 2)
        length = MIN(length, TAIL_SIZE << (peek->requests - 1));
    if (length == 0 || peek->requests == MOST_REQUESTS || peek->asked + length > MOST_BYTES)
        return false;
    ask(peek, (PwExtent){gap.start, gap.start + length});
    return true;
}

static void on_done(const GError *error, void *data)
{
    Peek *peek = data;
    g_autoptr(GBytes) body = g_byte_array_free_to_bytes(g_steal_pointer(&peek->body));
    pw_pieces_add(peek->pieces, peek->range.start, body);
    if (pw_error_is(error, PW_ERROR_UNREACHABLE) || pw_error_is(error, PW_ERROR_STOPPED))
        pw_pool_set_error(peek->link, error);
    if (error || peek->needs_whole_file || !read_or_ask_again(peek))
        end_peek(peek);
}

static void ask(Peek *peek, PwExtent range)
{
    static const PwSink sink = {on_range, on_head, on_body, NULL, on_done};
    peek->range = range;
    peek->requests++;
    peek->asked += range.end - range.start;
    peek->body = g_byte_array_new();
    PwRequest request = {.url = pw_link_address(peek->link),
                         .upstream = peek->link->source,
                         .has_hash = pw_link_has_digest(peek->link)};
    peek->transfer = pw_net_stream(peek->pool->net, &request, PW_LOAD_LIGHT, &sink, peek);
}

void pw_peek_start(PwPool *pool, PwLink *link, bool will_fetch)
{
    Peek *peek = g_new(Peek, 1);
    *peek = (Peek){.pool = pool, .link = link, .size = link->size, .pieces = pw_pieces_new()};
    pool->waiting++;
    if (link->size > 0)
        ask(peek, (PwExtent){MAX(link->size - TAIL_SIZE, 0), link->size});
    else
        ask(peek, (PwExtent){0, will_fetch ? TAIL_SIZE : PROBE_SIZE});
}
