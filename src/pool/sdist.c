#include "base/fs.h"
#include "base/stop.h"
#include "pool/contents.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#define READ_SIZE (64 * 1024)

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static bool fail_archive(Archive *archive, GError **error)
{
    return pw_fail(error, PW_ERROR_INVALID, "cannot unpack it: %s",
                   archive_error_string(archive) ?: "it is damaged");
}

/* The one in the top folder: an .egg-info below it has another. */
static bool is_pkg_info(const char *path)
{
    const char *slash = strchr(g_str_has_prefix(path, "./") ? path + 2 : path, '/');
    return slash && g_str_equal(slash, "/PKG-INFO");
}

static bool read_pkg_info(PwContents *contents, Archive *archive, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[READ_SIZE];
    la_ssize_t size;
    while ((size = archive_read_data(archive, buffer, sizeof buffer)) > 0)
        if (g_string_append_len(text, buffer, size)->len > PW_METADATA_MAX_SIZE)
            return pw_fail(error, PW_ERROR_INVALID, "its PKG-INFO is past the limit of %d MiB",
                           PW_METADATA_MAX_SIZE >> 20);
    /* pip builds an sdist to learn its metadata, so a bad PKG-INFO does not rule it out. */
    if (size == 0)
        contents->metadata = pw_metadata_parse(text->str, text->len, NULL);
    return size == 0 || fail_archive(archive, error);
}

/* As far as PKG-INFO, or without `contents` to the end. */
static bool read_archive(PwContents *contents, const char *path, GError **error)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, error);
    if (fd < 0)
        return false;
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    if (archive_read_open_fd(archive, fd, READ_SIZE) != ARCHIVE_OK)
        return fail_archive(archive, error);
    struct archive_entry *entry;
    int result;
    while ((result = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           result == ARCHIVE_WARN) {
        if (!pw_stop_check(error))
            return false;
        char buffer[READ_SIZE];
        la_ssize_t size = 0;
        while (!contents && (size = archive_read_data(archive, buffer, sizeof buffer)) > 0 &&
               !pw_stop_requested())
            continue;
        if (size < 0)
            return fail_archive(archive, error);
        if (contents && is_pkg_info(archive_entry_pathname(entry) ?: ""))
            return read_pkg_info(contents, archive, error);
    }
    return result == ARCHIVE_EOF || fail_archive(archive, error);
}

bool pw_contents_read_sdist(PwContents *contents, const char *path, GError **error)
{
    return read_archive(contents, path, error);
}

bool pw_sdist_check_intact(const char *path, GError **error)
{
    return read_archive(NULL, path, error);
}
