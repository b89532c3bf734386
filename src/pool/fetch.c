#include "base/text.h"
#include "pool/blob.h"
#include "pool/download.h"

#include <sys/stat.h>

static bool take_result(PwLink *link, const PwBlob *blob, GError **error)
{
    link->was_refused = blob->was_refused;
    if (blob->error)
        return pw_fail_with(error, g_error_copy(blob->error));
    if (link->size >= 0 && link->size != blob->size)
        return pw_download_fail_size(error, link->size, blob->size > link->size);
    if (pw_filename_is_wheel(link->name) != pw_filename_is_wheel(blob->expected->name))
        return pw_fail(error, PW_ERROR_INVALID, "it has the same bytes as %s",
                       blob->expected->name->text);
    if (!pw_contents_apply(&blob->contents, link, error))
        return false;
    /* What is in the pool already stays usable, whatever a later release learns to refuse. */
    if (blob->contents.defect && (!blob->pool_path || blob->is_in_place))
        return pw_fail_with(error, g_error_copy(blob->contents.defect));
    link->size = blob->size;
    pw_text_set(&link->sha256, blob->sha256);
    pw_text_set(&link->metadata_sha256, blob->metadata_sha256);
    return true;
}

/* False if the file still has to be fetched. */
static bool finish_link(const PwPool *pool, PwLink *link)
{
    const PwBlob *blob = link->error ? NULL : pw_blob_find(pool, link);
    g_autoptr(GError) error = NULL;
    if (blob && !take_result(link, blob, &error))
        pw_pool_set_error(link, error);
    return blob || link->error;
}

/* Files with the same bytes share a download. If that fails, the next round tries another URL. */
void pw_pool_fetch(PwPool *pool, const PwLinkArray *links)
{
    g_autoptr(PwLinkArray) open = pw_pool_largest_first(links);
    while (open->len > 0) {
        pw_pool_begin(pool);
        PW_FOREACH(PwLink, link, open)
            if (!link->error)
                pw_blob_want(pool, link, NULL);
        pw_pool_run(pool);
        unsigned kept = 0;
        for (unsigned i = 0; i < open->len; i++)
            if (!finish_link(pool, open->pdata[i]))
                open->pdata[kept++] = open->pdata[i];
        g_ptr_array_set_size(&open->untyped, (int)kept);
    }
}

bool pw_pool_is_ready(const PwPool *pool, const PwLink *link)
{
    const PwBlob *blob = link->sha256 && !link->error ? pw_blob_find(pool, link) : NULL;
    if (!blob || blob->state != PW_BLOB_READY || !link->metadata || link->size != blob->size)
        return false;
    /* The bytes may have come for another PwLink, and this one still holds what the page said. */
    const PwMetadata *truth = blob->contents.metadata ?: link->metadata;
    return g_strcmp0(link->metadata_sha256, blob->metadata_sha256) == 0 &&
           g_str_equal(link->metadata->headers, truth->headers);
}

static bool stage(PwPool *pool, PwLink *link, GBytes *bytes, GError **error)
{
    pw_pool_begin(pool);
    pw_blob_want(pool, link, bytes);
    pw_pool_run(pool);
    return take_result(link, pw_blob_find(pool, link), error);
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

PwEntry *pw_pool_stage_local(PwPool *pool, const char *path, GError **error)
{
    g_autofree char *filename = g_path_get_basename(path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    gint64 size = measure_local(path, error);
    g_autoptr(PwLink) link = size < 0 ? NULL : pw_link_new(filename, error);
    if (!link)
        return NULL;

    link->size = size;
    link->url = g_filename_to_uri(absolute, NULL, NULL);
    if (!stage(pool, link, NULL, error)) {
        pw_fail_prefix(error, "%s", path);
        return NULL;
    }
    g_clear_pointer(&link->url, g_free);
    return pw_entry_for_link(link, PW_ORIGIN_LOCAL);
}

PwEntry *pw_pool_peek_local(const char *path)
{
    g_autofree char *filename = g_path_get_basename(path);
    g_autoptr(PwLink) link = pw_link_new(filename, NULL);
    return link && pw_pool_read_path(link, path, false, NULL)
               ? pw_entry_for_link(link, PW_ORIGIN_LOCAL)
               : NULL;
}

bool pw_pool_stage_bytes(PwPool *pool, PwFile *file, GBytes *bytes, GError **error)
{
    g_autoptr(PwLink) link = pw_link_for_file(file);
    return stage(pool, link, bytes, error) || pw_fail_prefix(error, "%s", link->name->text);
}
