#include "pool/contents.h"

#include "pep/name.h"

void pw_contents_clear(PwContents *contents)
{
    g_clear_pointer(&contents->metadata, pw_metadata_unref);
    g_clear_pointer(&contents->text, g_bytes_unref);
    g_clear_error(&contents->defect);
    g_clear_pointer(&contents->dist_info, g_free);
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
