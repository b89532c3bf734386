#include "pool/contents.h"

#include "pep/name.h"

void pw_contents_clear(PwContents *contents)
{
    g_clear_pointer(&contents->metadata, pw_metadata_unref);
    g_clear_pointer(&contents->text, g_bytes_unref);
    g_clear_pointer(&contents->build_requires, g_ptr_array_unref);
    g_clear_error(&contents->defect);
    g_clear_pointer(&contents->facts, pw_wheel_facts_unref);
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
    bool lacks_label = link->may_lack_label && !pw_version_local(metadata->version);
    if (!g_str_equal(metadata->project, name->project) ||
        pw_version_compare_through(metadata->version, name->version,
                                   lacks_label ? PW_VERSION_DEV : PW_VERSION_LOCAL) != 0)
        return pw_fail(error, PW_ERROR_INVALID, "its metadata names %s %s, not %s %s",
                       metadata->project, pw_version_text(metadata->version), name->project,
                       pw_version_text(name->version));
    g_autofree char *folder = pw_name_normalize(contents->dist_info ?: name->project);
    if (!g_str_has_prefix(folder, name->project))
        return pw_fail(error, PW_ERROR_INVALID, "its folder %.200s is not named after %s",
                       contents->dist_info, name->project);
    g_autoptr(PwMetadata) whole = pw_filename_is_wheel(name)
                                      ? pw_metadata_ref(metadata)
                                      : pw_metadata_with_build(metadata, contents->build_requires);
    pw_link_set_metadata(link, whole);
    return true;
}
