/* The cheapest way to each file's metadata. Every way that fails leads to the next, and the last
 * is the whole file, whose verdict is final. */
#include "base/fs.h"
#include "pool/blob.h"
#include "pool/peek.h"

typedef struct {
    PwPool *pool;
    PwFile *file;
    bool will_fetch;
} Reading;

bool pw_pool_read_path(PwFile *file, const char *path, bool is_metadata, GError **error)
{
    g_auto(PwContents) contents = {0};
    g_autoptr(GBytes) text = is_metadata ? pw_fs_read(path, PW_METADATA_MAX_SIZE, error) : NULL;
    return (is_metadata ? text && pw_contents_parse(&contents, text, error)
                        : pw_contents_read(&contents, file->name, path, error)) &&
           pw_contents_apply(&contents, file, error);
}

static bool take_offered(PwFile *file, GBytes *text)
{
    g_auto(PwContents) contents = {0};
    g_autofree char *sha256 = pw_sha256(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return g_str_equal(sha256, file->metadata_sha256 ?: sha256) &&
           pw_contents_parse(&contents, text, NULL) && pw_contents_apply(&contents, file, NULL);
}

static void on_offered(const PwReply *reply, void *data)
{
    g_autofree Reading *reading = data;
    reading->pool->waiting--;
    if (reply->error || !take_offered(reading->file, reply->body))
        pw_peek_start(reading->pool, reading->file, reading->will_fetch);
}

static void ask_for_offered(PwPool *pool, PwFile *file, bool will_fetch)
{
    int path_length = (int)strcspn(file->url, "?");
    g_autofree char *url =
        g_strdup_printf("%.*s.metadata%s", path_length, file->url, file->url + path_length);
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){pool, file, will_fetch};
    pool->waiting++;
    pw_net_get(pool->net, &(PwRequest){.url = url, .limit = PW_METADATA_MAX_SIZE}, on_offered,
               reading);
}

static bool read_from_disk(const PwPool *pool, PwFile *file)
{
    g_autofree char *source = file->url ? g_filename_from_uri(file->url, NULL, NULL) : NULL;
    if (source)
        return pw_fs_size(source) >= 0 && pw_pool_read_path(file, source, false, NULL);
    return file->sha256 && pw_pool_load_metadata(pool, file, NULL);
}

static char *reading_key(const PwFile *file)
{
    g_autofree char *key = pw_blob_key(file);
    return g_strconcat(key, "/", file->name->text, NULL);
}

static void start_reading(PwPool *pool, PwFile *file, bool will_fetch)
{
    if (will_fetch && file->size >= 0 && file->size <= PW_SMALL_FILE_SIZE) {
        pw_blob_want(pool, file, NULL);
        return;
    }
    g_autofree char *key = reading_key(file);
    if (pw_blob_find(pool, file) || g_hash_table_contains(pool->readings, key))
        return;
    g_hash_table_insert(pool->readings, g_steal_pointer(&key), pw_file_ref(file));
    if (read_from_disk(pool, file))
        return;
    bool is_remote = pool->net && file->url && !g_str_has_prefix(file->url, "file:");
    if (!is_remote || !pw_file_is_wheel(file) || pw_blob_seems_staged(pool, file))
        pw_blob_want(pool, file, NULL);
    else if (file->offers_metadata)
        ask_for_offered(pool, file, will_fetch);
    else
        pw_peek_start(pool, file, will_fetch);
}

static bool is_open(const PwFile *file)
{
    return !file->metadata && !file->error;
}

static void share_reading(const PwPool *pool, PwFile *file)
{
    g_autofree char *key = reading_key(file);
    const PwFile *twin = g_hash_table_lookup(pool->readings, key);
    if (twin && twin->metadata)
        pw_file_set_metadata(file, twin->metadata);
}

void pw_pool_read_metadata(PwPool *pool, const GPtrArray *files, bool will_fetch)
{
    pw_pool_begin(pool);
    for (unsigned i = 0; i < files->len; i++)
        if (is_open(files->pdata[i]))
            start_reading(pool, files->pdata[i], will_fetch);
    pw_pool_run(pool);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (unsigned i = 0; i < files->len; i++) {
        if (is_open(files->pdata[i]))
            share_reading(pool, files->pdata[i]);
        if (is_open(files->pdata[i]))
            g_ptr_array_add(rest, files->pdata[i]);
    }
    pw_pool_fetch(pool, rest);
    if (will_fetch)
        pw_flusher_note_end(pool->flusher, pool->staging);
}
