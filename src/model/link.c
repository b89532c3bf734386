#include "model/link.h"

#include "base/text.h"

#include <stdlib.h>

PwLink *pw_link_new(const char *filename, GError **error)
{
    PwFilename *name = pw_filename_parse(filename, error);
    if (!name)
        return NULL;
    PwLink *link = g_atomic_rc_box_new0(PwLink);
    link->name = name;
    link->size = -1;
    return link;
}

PwLink *pw_link_for_file(PwFile *file)
{
    PwLink *link = g_atomic_rc_box_new(PwLink);
    *link = (PwLink){.name = pw_filename_ref(file->name),
                     .url = g_strdup(file->url),
                     .sha256 = g_strdup(file->sha256),
                     .size = file->size,
                     .validator = g_strdup(file->validator),
                     .requires_python = g_strdup(file->requires_python),
                     .upload_time = g_strdup(file->upload_time),
                     .metadata_sha256 = g_strdup(file->metadata_sha256),
                     .metadata = file->metadata ? pw_metadata_ref(file->metadata) : NULL};
    link->may_lack_label = file->metadata && pw_version_local(file->name->version) &&
                           !pw_version_local(file->metadata->version);
    return link;
}

PwLink *pw_link_ref(const PwLink *link)
{
    return g_atomic_rc_box_acquire((PwLink *)link);
}

static void clear_link(void *data)
{
    PwLink *link = data;
    pw_filename_unref(link->name);
    g_free(link->url);
    g_free(link->secret_url);
    g_free(link->sha256);
    g_free(link->validator);
    g_free(link->requires_python);
    g_free(link->upload_time);
    g_free(link->yanked);
    g_free(link->project_status);
    g_free(link->metadata_sha256);
    g_clear_pointer(&link->metadata, pw_metadata_unref);
    g_clear_error(&link->error);
}

void pw_link_unref(PwLink *link)
{
    g_atomic_rc_box_release_full(link, clear_link);
}

const char *pw_link_address(const PwLink *link)
{
    return link->secret_url ?: link->url;
}

void pw_link_take_address(PwLink *link, const PwLink *listed)
{
    link->source = listed->source;
    pw_text_set(&link->url, listed->url);
    pw_text_set(&link->secret_url, listed->secret_url);
}

void pw_link_set_hash(PwLink *link, const char *hash)
{
    if (g_str_has_prefix(hash, "sha256:"))
        link->sha256 = g_strdup(hash + strlen("sha256:"));
    else
        link->validator = g_strdelimit(g_strdup(hash), ":", '=');
}

bool pw_link_has_digest(const PwLink *link)
{
    const char *validator = link->validator ?: "";
    return link->sha256 || (*validator && !g_str_has_prefix(validator, "mtime=") &&
                            !g_str_has_prefix(validator, "page="));
}

void pw_link_set_page_validator(PwLink *link)
{
    g_free(link->validator);
    link->validator =
        link->metadata_sha256 || link->upload_time
            ? g_strdup_printf("page=%s,%s", link->metadata_sha256 ?: "", link->upload_time ?: "")
            : g_strdup("");
}

PwFileFields pw_link_file(const PwLink *link)
{
    return (PwFileFields){.name = link->name,
                          .sha256 = link->sha256,
                          .size = link->size,
                          .url = link->url,
                          .validator = link->validator,
                          .requires_python = link->requires_python,
                          .upload_time = link->upload_time,
                          .metadata_sha256 = link->metadata_sha256,
                          .metadata = link->metadata};
}

void pw_link_set_metadata(PwLink *link, const PwMetadata *metadata)
{
    PwMetadata *kept = pw_metadata_ref(metadata);
    g_clear_pointer(&link->metadata, pw_metadata_unref);
    link->metadata = kept;
    if (!link->requires_python)
        link->requires_python = g_strdup(kept->requires_python);
}

static int compare_name_with_link(const void *name, const void *slot)
{
    return pw_filename_compare(name, (*(PwLink *const *)slot)->name);
}

static int compare_links(const void *a, const void *b)
{
    return compare_name_with_link((*(PwLink *const *)a)->name, b);
}

void pw_link_array_sort(PwLinkArray *links)
{
    g_ptr_array_sort(&links->untyped, compare_links);
}

PwLink *pw_link_array_find(const PwLinkArray *links, const PwFilename *name)
{
    PwLink **slot = links->len ? bsearch(name, links->pdata, links->len, sizeof *links->pdata,
                                         compare_name_with_link)
                               : NULL;
    return slot ? *slot : NULL;
}
