#include "publish/record.h"

#include "base/batch.h"
#include "base/fs.h"
#include "model/layout.h"

#define RECORD_PREFIX ".pinwheel-published-"
#define LARGEST_RECORD (1024 * 1024 * 1024)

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
    g_autoptr(PwManifest) manifest = text ? pw_manifest_parse(text) : NULL;
    if (manifest) {
        pw_manifest_read_pool(manifest, NULL);
        g_hash_table_foreach_remove(manifest->files, differs_in_size, record->fs);
    }
    if (!manifest || !g_hash_table_size(manifest->files))
        return pw_manifest_new();
    g_hash_table_remove_all(manifest->pages);
    manifest->is_complete = false;
    return g_steal_pointer(&manifest);
}

/* Only a root has this file. A copy of our own root is fine to publish to. */
static bool refuse_other_root(PwDestinationFs *fs, const char *id, GError **error)
{
    if (fs->size(fs, PW_ID_FILE) <= 0)
        return true;
    g_autoptr(GBytes) text = fs->read(fs, PW_ID_FILE, error);
    return text &&
           (strstr(g_bytes_get_data(text, NULL), id) ||
            pw_fail(error, PW_ERROR_FAILED,
                    "it is the root of another mirror, and is left untouched\n"
                    "publish to another place; if no mirror uses it, delete its " PW_ID_FILE));
}

/* Leaves the record without a manifest if the last publish did not leave a complete one. */
static bool read_without_listing(PwRecord *record, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) text = record->fs->read(record->fs, record->name, &failure);
    if (!text)
        return pw_error_is(failure, PW_ERROR_NOT_FOUND) ||
               pw_fail_with(error, g_steal_pointer(&failure));
    g_autoptr(PwManifest) manifest = pw_manifest_parse(text);
    record->is_trusted = manifest && manifest->revision && manifest->is_complete;
    if (record->is_trusted) {
        record->manifest = g_steal_pointer(&manifest);
        record->saved = g_steal_pointer(&text);
    }
    return true;
}

PwRecord *pw_record_open(const PwConfig *config, const PwDestination *destination, const char *id,
                         bool may_trust, GError **error)
{
    const char *to = destination->to;
    PwDestinationFs *fs = g_path_is_absolute(to) ? pw_destination_open_folder(to, error)
                                                 : pw_destination_open_remote(config, to);
    if (!fs)
        return NULL;
    g_autofree char *escaped = g_uri_escape_string(destination->name, NULL, false);
    g_autoptr(PwRecord) record = g_new(PwRecord, 1);
    *record = (PwRecord){.fs = fs,
                         .name = g_strconcat(RECORD_PREFIX, id, NULL),
                         .folder = g_strconcat(config->state, "/published/to-", escaped, NULL)};
    if (may_trust && !read_without_listing(record, error))
        return NULL;
    if (record->is_trusted)
        return g_steal_pointer(&record);
    if (!fs->look(fs, NULL, error))
        return NULL;
    if (fs->size(fs, record->name) >= 0) {
        record->saved = fs->read(fs, record->name, error);
        if (!record->saved)
            return NULL;
        record->manifest = pw_manifest_parse(record->saved);
    } else if (!refuse_other_root(fs, id, error)) {
        return NULL;
    }
    if (record->manifest)
        pw_manifest_read_pool(record->manifest, NULL);
    else
        record->manifest = read_local_copy(record);
    return g_steal_pointer(&record);
}

void pw_record_free(PwRecord *record)
{
    pw_destination_close(record->fs);
    g_clear_pointer(&record->manifest, pw_manifest_free);
    g_bytes_unref(record->saved);
    g_free(record->folder);
    g_free(record->name);
    g_free(record);
}

bool pw_record_save(PwRecord *record, GError **error)
{
    if (!pw_batch_sweep(record->folder, error))
        return false;
    g_autoptr(GBytes) text = pw_manifest_format(record->manifest);
    if (record->saved && g_bytes_equal(record->saved, text))
        return true;
    g_autofree char *copy = g_build_filename(record->folder, record->name, NULL);
    g_autoptr(PwBatch) batch = pw_batch_new(record->folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, record->name);
    if (!pw_batch_write(batch, copy, text, error) || !pw_batch_commit(batch, error) ||
        !record->fs->send(record->fs, record->folder, paths, error))
        return false;
    g_bytes_unref(record->saved);
    record->saved = g_steal_pointer(&text);
    return true;
}
