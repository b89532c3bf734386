/* What the workers do with a blob. */
#include "base/fs.h"
#include "pool/blob.h"
#include "pool/download.h"

char *pw_blob_staged_metadata(const PwBlob *blob)
{
    return g_strconcat(blob->part.path, ".metadata", NULL);
}

void pw_blob_discard(void *data)
{
    PwBlob *blob = data;
    g_autofree char *metadata = pw_blob_staged_metadata(blob);
    pw_fs_remove_tree(metadata, NULL);
    pw_part_restart(&blob->part, NULL);
    blob->is_corrupt = true;
}

static bool fail_digest(GError **error, const char *algorithm, const char *found,
                        const char *wanted)
{
    return pw_fail(error, PW_ERROR_FAILED,
                   "%s mismatch: expected %s, got %s; it was not published. If this lasts, tell "
                   "the upstream",
                   algorithm, wanted, found);
}

static bool is_as_expected(const PwBlob *blob, const char *sha256, const char *other,
                           GError **error)
{
    const PwLink *expected = blob->expected;
    if (expected->sha256 && !g_str_equal(expected->sha256, sha256))
        return fail_digest(error, "sha256", sha256, expected->sha256);
    const char *stated = other ? strchr(expected->validator, '=') + 1 : NULL;
    if (stated && g_ascii_strcasecmp(stated, other) != 0) {
        g_autofree char *algorithm =
            g_strconcat("no sha256 given, and ", blob->part.other_algorithm, NULL);
        return fail_digest(error, algorithm, other, stated);
    }
    return expected->size < 0 || blob->size == expected->size ||
           pw_download_fail_size(error, expected->size, blob->size > expected->size);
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
static void read_contents(PwBlob *blob, char *sha256)
{
    blob->sha256 = sha256;
    PwContents *contents = &blob->contents;
    if (pw_contents_read(contents, blob->expected->name, blob->pool_path ?: blob->part.path,
                         blob->pool->watch.examine, &blob->error) &&
        contents->text)
        keep_metadata(blob, contents->text, &blob->error);
    g_clear_pointer(&contents->text, g_bytes_unref);
}

/* With no digest to go by, only the archive itself can show a bad transfer. That is no reason to
 * rule the file out, since an older release would then stand in. */
static bool check_intact(const PwBlob *blob, GError **error)
{
    const PwLink *expected = blob->expected;
    if (pw_link_has_digest(expected))
        return true;
    bool is_wheel = pw_filename_is_wheel(expected->name);
    const char *path = blob->pool_path ?: blob->part.path;
    /* Only a file that is given to `add` has no upstream's word about its bytes. */
    if (!expected->validator)
        return !is_wheel || pw_wheel_check_intact(path, true, error);
    /* A file on disk may be half written, but has not crossed a network. */
    bool is_remote = blob->state != PW_BLOB_COPYING;
    g_autoptr(GError) damage = NULL;
    if (is_wheel ? pw_wheel_check_intact(path, is_remote, &damage)
                 : pw_sdist_check_intact(path, &damage))
        return true;
    if (!pw_error_is(damage, PW_ERROR_INVALID))
        return pw_fail_with(error, g_steal_pointer(&damage));
    return pw_fail(error, PW_ERROR_FAILED,
                   "upstream gives no hash, and the %" G_GINT64_FORMAT
                   " bytes that came are damaged "
                   "(%s); it was not published. If this lasts, tell the upstream",
                   blob->size, damage->message);
}

void pw_blob_check(void *data)
{
    PwBlob *blob = data;
    g_autofree char *sha256 = NULL, *other = NULL;
    if (!pw_part_finish(&blob->part, blob->size, &sha256, &other, &blob->error))
        return;
    if (is_as_expected(blob, sha256, other, &blob->error) && check_intact(blob, &blob->error))
        read_contents(blob, g_steal_pointer(&sha256));
    else if (!pw_error_is(blob->error, PW_ERROR_STOPPED))
        pw_blob_discard(blob);
}

void pw_blob_check_in_place(void *data)
{
    PwBlob *blob = data;
    const char *algorithm = blob->part.other_algorithm;
    g_autofree char *sha256 = pw_digest_file("sha256", blob->pool_path, &blob->error);
    if (!sha256)
        return;
    g_autofree char *other =
        algorithm ? pw_digest_file(algorithm, blob->pool_path, &blob->error) : NULL;
    blob->is_corrupt = !blob->error && !(is_as_expected(blob, sha256, other, &blob->error) &&
                                         check_intact(blob, &blob->error));
    if (!blob->error)
        read_contents(blob, g_steal_pointer(&sha256));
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
        g_autofree char *source = g_filename_from_uri(blob->expected->url, NULL, NULL);
        gint64 size = source ? pw_fs_size(source) : -1;
        if (size < 0) {
            pw_fail(&blob->error, PW_ERROR_NOT_FOUND, "%s is no file",
                    source ?: blob->expected->url);
            return;
        }
        blob->size = pw_part_copy(&blob->part, source, size);
    }
    pw_blob_check(blob);
}

static bool look_in_pool(PwBlob *blob)
{
    const PwLink *expected = blob->expected;
    PwFile file = pw_link_file(expected);
    g_autofree char *path = expected->sha256 ? pw_pool_path(blob->pool, &file, NULL) : NULL;
    g_autofree char *sha256 = path ? pw_digest_file("sha256", path, NULL) : NULL;
    if (!sha256 || !g_str_equal(sha256, expected->sha256))
        return false;
    blob->size = pw_fs_size(path);
    blob->pool_path = g_steal_pointer(&path);
    read_contents(blob, g_steal_pointer(&sha256));
    return true;
}

void pw_blob_look(void *data)
{
    PwBlob *blob = data;
    if (look_in_pool(blob))
        return;
    g_autofree char *sha256 = NULL, *other = NULL;
    blob->size = pw_fs_size(blob->part.path);
    if (blob->size > 0 && (blob->expected->size < 0 || blob->expected->size == blob->size) &&
        pw_part_finish(&blob->part, blob->size, &sha256, &other, NULL) &&
        is_as_expected(blob, sha256, other, NULL))
        read_contents(blob, g_steal_pointer(&sha256));
}
