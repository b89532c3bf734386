#include "publish/record.h"

#include "base/batch.h"
#include "base/fs.h"

#define ID_FILE ".pinwheel-id"
#define RECORD_PREFIX ".pinwheel-published-"
#define LARGEST_ID 64
#define LARGEST_RECORD (1024 * 1024 * 1024)

struct PwRecord {
    const PwConfig *config;
    PwDestinationFs *fs;
    char *id;
    char *name;   /* of the file, on both sides */
    char *folder; /* of the copy in STATE */
    PwManifest *manifest;
    GBytes *saved; /* what the destination has, or NULL */
};

static char *read_id(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ID_FILE, NULL);
    g_autoptr(GBytes) text = pw_fs_read(path, LARGEST_ID, NULL);
    g_autofree char *id = text ? g_strstrip(g_strdup(g_bytes_get_data(text, NULL))) : NULL;
    return id && g_uuid_string_is_valid(id) ? g_steal_pointer(&id) : NULL;
}

static bool write_durably(const char *top, const char *path, GBytes *text, GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(top);
    return pw_batch_write(batch, path, text, error) && pw_batch_commit(batch, error);
}

static bool keep_id(const char *folder, const char *id, GError **error)
{
    g_autofree char *kept = read_id(folder);
    g_autofree char *path = g_build_filename(folder, ID_FILE, NULL);
    g_autoptr(GBytes) text = g_bytes_new_take(g_strconcat(id, "\n", NULL), strlen(id) + 1);
    return g_strcmp0(kept, id) == 0 || write_durably(folder, path, text, error);
}

/* Both root and state have it, since either can be lost and rebuilt from the other. */
static char *mirror_id(const PwConfig *config)
{
    char *id = read_id(config->root);
    if (!id)
        id = read_id(config->state);
    return id ? id : g_uuid_string_random();
}

static gboolean differs_in_size(void *path, void *value, void *data)
{
    PwManifestFile *file = value;
    PwDestinationFs *fs = data;
    g_clear_pointer(&file->sha256, g_free);
    return fs->size(fs, path) != file->size;
}

/* This may be another drive by now, so only a file of the size that we left counts as ours. */
static PwManifest *read_local_copy(const PwRecord *record)
{
    g_autofree char *path = g_build_filename(record->folder, record->name, NULL);
    g_autoptr(GBytes) text = pw_fs_read(path, LARGEST_RECORD, NULL);
    PwManifest *manifest = text ? pw_manifest_parse(text) : NULL;
    if (!manifest)
        return pw_manifest_new();
    g_hash_table_foreach_remove(manifest->files, differs_in_size, record->fs);
    g_hash_table_remove_all(manifest->pages);
    return manifest;
}

PwRecord *pw_record_open(const PwConfig *config, const char *destination, PwDestinationFs *fs,
                         GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(destination, NULL, false);
    g_autoptr(PwRecord) record = g_new0(PwRecord, 1);
    record->config = config;
    record->fs = fs;
    record->id = mirror_id(config);
    record->name = g_strconcat(RECORD_PREFIX, record->id, NULL);
    record->folder = g_strconcat(config->state, "/published/to-", escaped, NULL);
    if (fs->size(fs, record->name) >= 0) {
        record->saved = fs->read(fs, record->name, error);
        if (!record->saved)
            return NULL;
        record->manifest = pw_manifest_parse(record->saved);
    }
    if (!record->manifest)
        record->manifest = read_local_copy(record);
    return g_steal_pointer(&record);
}

void pw_record_free(PwRecord *record)
{
    g_clear_pointer(&record->manifest, pw_manifest_free);
    g_bytes_unref(record->saved);
    g_free(record->folder);
    g_free(record->name);
    g_free(record->id);
    g_free(record);
}

PwManifest *pw_record_manifest(const PwRecord *record)
{
    return record->manifest;
}

bool pw_record_save(PwRecord *record, GError **error)
{
    const PwConfig *config = record->config;
    if (!pw_batch_sweep(record->folder, error) || !keep_id(config->root, record->id, error) ||
        !keep_id(config->state, record->id, error))
        return false;
    g_autoptr(GBytes) text = pw_manifest_format(record->manifest);
    if (record->saved && g_bytes_equal(record->saved, text))
        return true;
    g_autofree char *copy = g_build_filename(record->folder, record->name, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, record->name);
    if (!write_durably(record->folder, copy, text, error) ||
        !record->fs->send(record->fs, record->folder, paths, error))
        return false;
    g_bytes_unref(record->saved);
    record->saved = g_steal_pointer(&text);
    return true;
}
