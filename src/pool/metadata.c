/* The cheapest way to each file's metadata. Every way that fails leads to the next, and the last
 * is the whole file, which has the last word. */
#include "base/fs.h"
#include "pool/blob.h"
#include "pool/peek.h"

/* A search that goes back asks about many files of one project, and takes few of them. */
#define MOST_LIKELY_FILES 16

typedef struct {
    PwPool *pool;
    PwLink *link;
    bool will_fetch;
} Reading;

static bool take_offered(PwLink *link, GBytes *text)
{
    g_auto(PwContents) contents = {0};
    g_autofree char *sha256 = pw_sha256(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return g_str_equal(sha256, link->metadata_sha256 ?: sha256) &&
           pw_contents_parse(&contents, text, NULL) && pw_contents_apply(&contents, link, NULL);
}

static void on_offered(const PwReply *reply, void *data)
{
    g_autofree Reading *reading = data;
    reading->pool->waiting--;
    if (reply->error || !take_offered(reading->link, reply->body))
        pw_peek_start(reading->pool, reading->link, reading->will_fetch);
}

static void ask_for_offered(PwPool *pool, PwLink *link, bool will_fetch)
{
    const char *address = pw_link_address(link);
    int path_length = (int)strcspn(address, "?");
    g_autofree char *url =
        g_strdup_printf("%.*s.metadata%s", path_length, address, address + path_length);
    PwRequest request = {.url = url,
                         .upstream = link->source,
                         .limit = PW_METADATA_MAX_SIZE,
                         .has_hash = link->metadata_sha256 != NULL};
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){pool, link, will_fetch};
    pool->waiting++;
    pw_net_get(pool->net, &request, on_offered, reading);
}

static bool read_from_disk(const PwPool *pool, PwLink *link)
{
    g_autofree char *source = link->url ? g_filename_from_uri(link->url, NULL, NULL) : NULL;
    if (source)
        return pw_fs_size(source) >= 0 && pw_pool_read_path(link, source, false, NULL);
    return link->sha256 && pw_pool_load_metadata(pool, link, NULL);
}

static char *reading_key(const PwLink *link)
{
    g_autofree char *key = pw_blob_key(link);
    return g_strconcat(key, "/", link->name->text, NULL);
}

static void start_reading(PwPool *pool, PwLink *link, bool will_fetch)
{
    if (will_fetch && link->size >= 0 && link->size <= PW_SMALL_FILE_SIZE) {
        pw_blob_want(pool, link, NULL);
        return;
    }
    g_autofree char *key = reading_key(link);
    const PwLink *reader = g_hash_table_lookup(pool->readings, key);
    if (pw_blob_find(pool, link) || (reader && reader != link))
        return;
    g_hash_table_insert(pool->readings, g_steal_pointer(&key), pw_link_ref(link));
    if (read_from_disk(pool, link))
        return;
    bool is_remote = pool->net && link->url && !g_str_has_prefix(link->url, "file:");
    if (!is_remote || !pw_filename_is_wheel(link->name) || pw_blob_seems_staged(pool, link))
        pw_blob_want(pool, link, NULL);
    else if (link->offers_metadata)
        ask_for_offered(pool, link, will_fetch);
    else
        pw_peek_start(pool, link, will_fetch);
}

static bool is_open(const PwLink *link)
{
    return !link->metadata && !link->error;
}

static void share_reading(const PwPool *pool, PwLink *link)
{
    g_autofree char *key = reading_key(link);
    const PwLink *same_bytes = g_hash_table_lookup(pool->readings, key);
    if (same_bytes && same_bytes->metadata)
        pw_link_set_metadata(link, same_bytes->metadata);
}

/* Project to the number of its files among `links`. */
static GHashTable *count_by_project(const PwLinkArray *links)
{
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwLink, link, links) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, link->name->project));
        g_hash_table_insert(counts, link->name->project, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

void pw_pool_read_metadata(PwPool *pool, const PwLinkArray *links, bool will_fetch)
{
    pw_pool_begin(pool);
    g_autoptr(GHashTable) counts = count_by_project(links);
    PW_FOREACH(PwLink, link, links) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, link->name->project));
        bool is_unlikely = link->offers_metadata && count > MOST_LIKELY_FILES;
        if (is_open(link))
            start_reading(pool, link, will_fetch && !is_unlikely);
    }
    pw_pool_run(pool);
    g_autoptr(PwLinkArray) rest = pw_link_array_borrowing();
    PW_FOREACH(PwLink, link, links) {
        if (is_open(link))
            share_reading(pool, link);
        if (is_open(link))
            pw_link_array_append(rest, link);
    }
    pw_pool_fetch(pool, rest);
    if (will_fetch)
        pw_flusher_note_end(pool->flusher, pool->staging);
}
