#include "model/naming.h"

/* "-cu" and two digits. A name such as "x-cu130" carries a build's label, not a major. */
#define SUFFIX_LENGTH 5

unsigned pw_naming_cuda_major(const char *project)
{
    size_t length = strlen(project);
    if (length <= SUFFIX_LENGTH)
        return 0;
    const char *suffix = project + length - SUFFIX_LENGTH;
    if (!g_str_has_prefix(suffix, "-cu") || !g_ascii_isdigit(suffix[3]) ||
        !g_ascii_isdigit(suffix[4]))
        return 0;
    return (unsigned)g_ascii_strtoull(suffix + 3, NULL, 10);
}

char *pw_naming_library(const char *project)
{
    return g_strndup(project,
                     strlen(project) - (pw_naming_cuda_major(project) ? SUFFIX_LENGTH : 0));
}

char *pw_naming_with_suffix(const char *project, unsigned cuda_major)
{
    g_autofree char *library = pw_naming_library(project);
    return g_strdup_printf("%s-cu%u", library, cuda_major);
}

bool pw_naming_is_nvidia(const char *project)
{
    return g_str_has_prefix(project, "nvidia-");
}

bool pw_naming_is_placeholder(const PwFilename *name)
{
    if (!pw_naming_is_nvidia(name->project) || pw_version_part(name->version, 0) > 0)
        return false;
    g_autoptr(PwVersion) highest = pw_version_parse("0.0.1", NULL);
    return pw_version_compare(name->version, highest) <= 0;
}

const char *pw_naming_configured(GHashTable *renames, const char *project)
{
    const char *name = NULL;
    while (renames && (project = g_hash_table_lookup(renames, project)))
        name = project;
    return name;
}

char *pw_naming_other_name(GHashTable *renames, unsigned cuda_major, const char *project)
{
    if (pw_naming_configured(renames, project))
        return g_strdup(pw_naming_configured(renames, project));
    if (!cuda_major || !pw_naming_is_nvidia(project))
        return NULL;
    if (!pw_naming_cuda_major(project))
        return pw_naming_with_suffix(project, cuda_major);
    return pw_naming_cuda_major(project) == cuda_major && cuda_major >= PW_FIRST_CUDA_WITHOUT_SUFFIX
               ? pw_naming_library(project)
               : NULL;
}
