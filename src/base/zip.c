#include "base/zip.h"

#include "base/fs.h"

#define SMALL_SIZE ((gint64)128 * 1024)

bool pw_zip_fail(GError **error, zip_error_t *cause)
{
    int code = zip_error_code_zip(cause);
    bool is_ours =
        code == ZIP_ER_OPEN || code == ZIP_ER_READ || code == ZIP_ER_NOENT || code == ZIP_ER_MEMORY;
    return pw_fail(error, is_ours ? PW_ERROR_FAILED : PW_ERROR_INVALID, "%s",
                   zip_error_strerror(cause));
}

zip_t *pw_zip_open(zip_source_t *source, GError **error)
{
    zip_error_t cause;
    zip_error_init_with_code(&cause, ZIP_ER_MEMORY);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!zip) {
        pw_zip_fail(error, &cause);
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return zip;
}

/* libzip seeks and reads many times, which costs more than one read of a small file. */
zip_t *pw_zip_open_file(const char *path, GError **error)
{
    gint64 whole = pw_fs_size(path);
    /* An empty buffer would pass for an empty zip. */
    GBytes *small = whole > 0 && whole <= SMALL_SIZE ? pw_fs_read(path, SMALL_SIZE, NULL) : NULL;
    if (!small)
        return pw_zip_open(zip_source_file_create(path, 0, -1, NULL), error);
    size_t size;
    void *data = g_bytes_unref_to_data(small, &size);
    return pw_zip_open(zip_source_buffer_create(data, size, true, NULL), error);
}
