#include "base/fs.h"
#include "base/stop.h"
#include "base/toml.h"
#include "pool/contents.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#define READ_SIZE (64 * 1024)
#define MOST_PYPROJECT_BYTES (1024 * 1024)
/* What pip and uv take where there is no [build-system]. */
#define DEFAULT_BUILD_REQUIRES "setuptools>=40.8.0"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static bool fail_archive(Archive *archive, GError **error)
{
    return pw_fail(error, PW_ERROR_INVALID, "cannot unpack it: %s",
                   archive_error_string(archive) ?: "it is damaged");
}

/* In the top folder: an .egg-info or an example below it has its own. */
static bool is_top_file(const char *path, const char *name)
{
    const char *slash = strchr(g_str_has_prefix(path, "./") ? path + 2 : path, '/');
    return slash && g_str_equal(slash + 1, name);
}

static bool read_text(Archive *archive, const char *name, GString *text, GError **error)
{
    char buffer[READ_SIZE];
    la_ssize_t size;
    while ((size = archive_read_data(archive, buffer, sizeof buffer)) > 0)
        if (g_string_append_len(text, buffer, size)->len > PW_METADATA_MAX_SIZE)
            return pw_fail(error, PW_ERROR_INVALID, "its %s is past the limit of %d MiB", name,
                           PW_METADATA_MAX_SIZE >> 20);
    return size == 0 || fail_archive(archive, error);
}

static bool read_pkg_info(PwContents *contents, Archive *archive, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(archive, "PKG-INFO", text, error))
        return false;
    /* pip builds an sdist to learn its metadata, so a bad PKG-INFO does not rule it out. */
    contents->metadata = pw_metadata_parse(text->str, text->len, NULL);
    return true;
}

/* PEP 518, from the text of a pyproject.toml. NULL if it is malformed. */
static GPtrArray *parse_build_requires(const char *text)
{
    g_autoptr(json_t) root = pw_toml_parse(text, "pyproject.toml", NULL, NULL);
    json_t *given = json_object_get(json_object_get(root, "build-system"), "requires");
    g_autoptr(json_t) texts = given ? json_incref(given) : json_pack("[s]", DEFAULT_BUILD_REQUIRES);
    if (!root || !json_is_array(texts))
        return NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)pw_requirement_unref);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        PwRequirement *one =
            pw_requirement_parse(json_string_value(json_array_get(texts, i)) ?: "", NULL);
        g_ptr_array_add(all, one);
        if (!one || one->url)
            return NULL;
    }
    return g_steal_pointer(&all);
}

static void read_pyproject(PwContents *contents, Archive *archive)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (read_text(archive, "pyproject.toml", text, NULL) && text->len <= MOST_PYPROJECT_BYTES)
        contents->build_requires = parse_build_requires(text->str);
}

/* As far as PKG-INFO and pyproject.toml, or without `contents` to the end. */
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
    bool has_pkg_info = false, has_pyproject = false;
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
        if (!contents)
            continue;
        const char *name = archive_entry_pathname(entry) ?: "";
        if (!has_pkg_info && is_top_file(name, "PKG-INFO")) {
            if (!read_pkg_info(contents, archive, error))
                return false;
            has_pkg_info = true;
        } else if (!has_pyproject && is_top_file(name, "pyproject.toml")) {
            read_pyproject(contents, archive);
            has_pyproject = true;
        }
        if (has_pkg_info && has_pyproject)
            return true;
    }
    if (contents && !has_pyproject && result == ARCHIVE_EOF)
        contents->build_requires = parse_build_requires("");
    return result == ARCHIVE_EOF || has_pkg_info || fail_archive(archive, error);
}

bool pw_contents_read_sdist(PwContents *contents, const char *path, GError **error)
{
    return read_archive(contents, path, error);
}

bool pw_sdist_check_intact(const char *path, GError **error)
{
    return read_archive(NULL, path, error);
}
