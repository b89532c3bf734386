/* What the workers do with a blob. */
#include "base/fs.h"
#include "pool/blob.h"
#include "pool/download.h"

void pw_blob_discard(void *data)
{
    PwBlob *blob = data;
    g_autofree char *metadata = pw_blob_staged_metadata(blob);
    pw_fs_remove_tree(metadata, NULL);
    pw_part_restart(&blob->part, NULL);
    blob->is_spoilt = true;
}

static bool fail_digest(GError **error, const char *algorithm, const char *found,
                        const char *wanted)
{
    return pw_fail(error, PW_ERROR_FAILED,
                   "%s mismatch: expected %s, got %s; it was not published. If this lasts, tell "
                   "the upstream",
                   algorithm, wanted, found);
}

static bool matches_claim(const PwBlob *blob, const char *sha256, const char *other, GError **error)
{
    const PwFile *claim = blob->claim;
    if (claim->sha256 && !g_str_equal(claim->sha256, sha256))
        return fail_digest(error, "sha256", sha256, claim->sha256);
    const char *stamped = other ? strchr(claim->stamp, '=') + 1 : NULL;
    if (stamped && g_ascii_strcasecmp(stamped, other) != 0) {
        g_autofree char *algorithm =
            g_strconcat("no sha256 given, and ", blob->part.other_algorithm, NULL);
        return fail_digest(error, algorithm, other, stamped);
    }
    return claim->size < 0 || blob->size == claim->size ||
           pw_download_fail_size(error, claim->size, blob->size > claim->size);
}

static bool keep_metadata(PwBlob *blob, GBytes *text, GError **error)
{
    size_t size;
    const void *data = g_bytes_get_data(text, &size);
    blob->metadata_sha256 = pw_sha256(data, size);
    g_autofree char *stored =
        blob->pool_path ? g_strconcat(blob->pool_path, ".metadata", NULL) : NULL;
    g_autoptr(GBytes) stored_text = stored ? pw_fs_read(stored, size, NULL) : NULL;
    if (stored_text && g_bytes_equal(stored_text, text)) {
        blob->pool_metadata_path = g_steal_pointer(&stored);
        return true;
    }
    g_autofree char *staged = pw_blob_staged_metadata(blob);
    return (!stored || pw_fs_make_dirs(blob->pool->staging, error)) &&
           pw_fs_write(staged, data, size, error);
}

/* Takes `sha256`. */
static void inspect(PwBlob *blob, char *sha256)
{
    blob->sha256 = sha256;
    PwContents *contents = &blob->contents;
    if (pw_contents_read(contents, blob->claim->name, blob->pool_path ?: blob->part.path,
                         &blob->error) &&
        contents->text)
        keep_metadata(blob, contents->text, &blob->error);
    g_clear_pointer(&contents->text, g_bytes_unref);
}

/* With no digest to go by, a wheel's own CRCs are the only proof that its pieces fit. */
static bool needs_crc_check(const PwBlob *blob, const char *other)
{
    const PwFile *claim = blob->claim;
    return pw_file_is_wheel(claim) && !claim->sha256 && !other &&
           (blob->is_pieced || claim->origin == PW_ORIGIN_LOCAL);
}

void pw_blob_check(void *data)
{
    PwBlob *blob = data;
    g_autofree char *sha256 = NULL, *other = NULL;
    if (!pw_part_finish(&blob->part, blob->size, &sha256, &other, &blob->error))
        return;
    if (matches_claim(blob, sha256, other, &blob->error) &&
        (!needs_crc_check(blob, other) || pw_wheel_check_members(blob->part.path, &blob->error)))
        inspect(blob, g_steal_pointer(&sha256));
    else if (!pw_error_is(blob->error, PW_ERROR_STOPPED))
        pw_blob_discard(blob);
}

void pw_blob_copy(void *data)
{
    PwBlob *blob = data;
    if (blob->bytes) {
        size_t size;
        const void *bytes = g_bytes_get_data(blob->bytes, &size);
        pw_part_restart(&blob->part, NULL);
        pw_part_write(&blob->part, 0, bytes, size, 0);
        blob->size = (gint64)size;
    } else {
        g_autofree char *source = g_filename_from_uri(blob->claim->url, NULL, NULL);
        gint64 size = source ? pw_fs_size(source) : -1;
        if (size < 0) {
            pw_fail(&blob->error, PW_ERROR_NOT_FOUND, "%s is no file", source ?: blob->claim->url);
            return;
        }
        blob->size = pw_part_copy(&blob->part, source, size);
    }
    pw_blob_check(blob);
}

static bool look_in_pool(PwBlob *blob)
{
    const PwFile *claim = blob->claim;
    g_autofree char *path = claim->sha256 ? pw_pool_path(blob->pool, claim, NULL) : NULL;
    g_autofree char *sha256 = path ? pw_digest_file("sha256", path, NULL) : NULL;
    if (!sha256 || !g_str_equal(sha256, claim->sha256))
        return false;
    blob->size = pw_fs_size(path);
    blob->pool_path = g_steal_pointer(&path);
    inspect(blob, g_steal_pointer(&sha256));
    return true;
}

void pw_blob_look(void *data)
{
    PwBlob *blob = data;
    if (look_in_pool(blob))
        return;
    g_autofree char *sha256 = NULL, *other = NULL;
    blob->size = pw_fs_size(blob->part.path);
    if (blob->size > 0 && (blob->claim->size < 0 || blob->claim->size == blob->size) &&
        pw_part_finish(&blob->part, blob->size, &sha256, &other, NULL) &&
        matches_claim(blob, sha256, other, NULL))
        inspect(blob, g_steal_pointer(&sha256));
}
