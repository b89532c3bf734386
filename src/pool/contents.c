#include "pool/contents.h"

#include "base/fs.h"
#include "pep/name.h"

#define SMALL_ZIP_SIZE ((gint64)128 * 1024)

void pw_contents_clear(PwContents *contents)
{
    g_clear_pointer(&contents->metadata, pw_metadata_unref);
    g_clear_pointer(&contents->text, g_bytes_unref);
    g_clear_error(&contents->defect);
    g_clear_pointer(&contents->dist_info, g_free);
}

bool pw_contents_read(PwContents *contents, const PwFilename *name, const char *path,
                      GError **error)
{
    if (!name->tags)
        return pw_contents_read_sdist(contents, path, error);
    /* libzip seeks and reads many times, which costs more than one read of a small file. */
    g_autoptr(GBytes) small =
        pw_fs_size(path) <= SMALL_ZIP_SIZE ? pw_fs_read(path, SMALL_ZIP_SIZE, NULL) : NULL;
    zip_source_t *source = small ? zip_source_buffer_create(g_bytes_get_data(small, NULL),
                                                            g_bytes_get_size(small), 0, NULL)
                                 : zip_source_file_create(path, 0, -1, NULL);
    return source ? pw_contents_read_wheel(contents, source, true, error)
                  : pw_fail_errno(error, "cannot read %s", path);
}

bool pw_contents_parse(PwContents *contents, GBytes *text, GError **error)
{
    contents->metadata =
        pw_metadata_parse(g_bytes_get_data(text, NULL) ?: "", g_bytes_get_size(text), error);
    return contents->metadata != NULL;
}

bool pw_contents_apply(const PwContents *contents, PwLink *link, GError **error)
{
    const PwFilename *name = link->name;
    g_autoptr(PwMetadata) metadata = contents->metadata
                                         ? pw_metadata_ref(contents->metadata)
                                         : pw_metadata_unknown(name->project, name->version);
    if (!g_str_equal(metadata->project, name->project) ||
        pw_version_compare(metadata->version, name->version) != 0)
        return pw_fail(error, PW_ERROR_INVALID, "its metadata names %s %s, not %s %s",
                       metadata->project, pw_version_text(metadata->version), name->project,
                       pw_version_text(name->version));
    g_autofree char *folder = pw_name_normalize(contents->dist_info ?: name->project);
    if (!g_str_has_prefix(folder, name->project))
        return pw_fail(error, PW_ERROR_INVALID, "its folder %.200s is not named after %s",
                       contents->dist_info, name->project);
    pw_link_set_metadata(link, metadata);
    return true;
}
