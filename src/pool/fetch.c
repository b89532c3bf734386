#include "base/text.h"
#include "pool/blob.h"
#include "pool/download.h"

#include <sys/stat.h>

static bool take_result(PwFile *file, const PwBlob *blob, GError **error)
{
    if (blob->error)
        return pw_fail_with(error, g_error_copy(blob->error));
    if (file->size >= 0 && file->size != blob->size)
        return pw_download_fail_size(error, file->size, blob->size > file->size);
    if (pw_file_is_wheel(file) != pw_file_is_wheel(blob->claim))
        return pw_fail(error, PW_ERROR_INVALID, "it has the same bytes as %s",
                       blob->claim->name->text);
    if (!pw_contents_apply(&blob->contents, file, error))
        return false;
    file->size = blob->size;
    pw_text_set(&file->sha256, blob->sha256);
    pw_text_set(&file->metadata_sha256, blob->metadata_sha256);
    return true;
}

/* False if the file still has to be fetched. */
static bool settle_file(const PwPool *pool, PwFile *file)
{
    const PwBlob *blob = file->error ? NULL : pw_blob_find(pool, file);
    g_autoptr(GError) error = NULL;
    if (blob && !take_result(file, blob, &error))
        pw_pool_blame(file, error);
    return blob || file->error;
}

/* Files with the same bytes share a download. If that fails, the next round tries another URL. */
void pw_pool_fetch(PwPool *pool, const GPtrArray *files)
{
    g_autoptr(GPtrArray) open = pw_pool_largest_first(files);
    while (open->len > 0) {
        pw_pool_begin(pool);
        for (unsigned i = 0; i < open->len; i++)
            if (!((const PwFile *)open->pdata[i])->error)
                pw_blob_want(pool, open->pdata[i], NULL);
        pw_pool_run(pool);
        unsigned kept = 0;
        for (unsigned i = 0; i < open->len; i++)
            if (!settle_file(pool, open->pdata[i]))
                open->pdata[kept++] = open->pdata[i];
        g_ptr_array_set_size(open, (int)kept);
    }
}

bool pw_pool_is_ready(const PwPool *pool, const PwFile *file)
{
    const PwBlob *blob = file->sha256 && !file->error ? pw_blob_find(pool, file) : NULL;
    if (!blob || blob->state != PW_BLOB_READY || !file->metadata || file->size != blob->size)
        return false;
    /* The bytes may have come for another PwFile, and this one still holds what upstream claims. */
    const PwMetadata *truth = blob->contents.metadata ?: file->metadata;
    return g_strcmp0(file->metadata_sha256, blob->metadata_sha256) == 0 &&
           g_str_equal(file->metadata->headers, truth->headers);
}

static bool stage(PwPool *pool, PwFile *file, GBytes *bytes, GError **error)
{
    pw_pool_begin(pool);
    pw_blob_want(pool, file, bytes);
    pw_pool_run(pool);
    return take_result(file, pw_blob_find(pool, file), error);
}

/* -1 on failure. */
static gint64 measure_local(const char *path, GError **error)
{
    struct stat info;
    if (stat(path, &info) != 0)
        pw_fail_errno(error, "cannot read %s", path);
    else if (S_ISDIR(info.st_mode))
        pw_fail(error, PW_ERROR_FAILED, "%s is a folder; give its wheels: %s/*.whl", path, path);
    else if (!S_ISREG(info.st_mode))
        pw_fail(error, PW_ERROR_FAILED, "%s is no regular file", path);
    else
        return info.st_size;
    return -1;
}

PwFile *pw_pool_stage_local(PwPool *pool, const char *path, GError **error)
{
    g_autofree char *filename = g_path_get_basename(path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    gint64 size = measure_local(path, error);
    g_autoptr(PwFile) file = size < 0 ? NULL : pw_file_new(filename, error);
    if (!file)
        return NULL;
    file->origin = PW_ORIGIN_LOCAL;
    file->size = size;
    file->url = g_filename_to_uri(absolute, NULL, NULL);
    if (!stage(pool, file, NULL, error)) {
        pw_fail_prefix(error, "%s", path);
        return NULL;
    }
    g_clear_pointer(&file->url, g_free);
    return g_steal_pointer(&file);
}

bool pw_pool_stage_bytes(PwPool *pool, PwFile *file, GBytes *bytes, GError **error)
{
    g_free(file->sha256);
    file->sha256 = pw_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    file->size = (gint64)g_bytes_get_size(bytes);
    return stage(pool, file, bytes, error) || pw_fail_prefix(error, "%s", file->name->text);
}
