#include "resolve/pinned_files.h"

/* Only SHA-256 is stored. With no upstream at hand, a published file is taken to have passed. */
static bool has_other_hash(const PwResolveContext *context, const PwCandidate *candidate,
                           const char *hash)
{
    if (!pw_context_has_upstream(context) || pw_candidate_error(candidate))
        return true;
    g_autofree char *algorithm = g_strndup(hash, strcspn(hash, ":"));
    g_autoptr(PwLink) link =
        candidate->entry ? pw_link_for_file(candidate->file) : pw_link_ref(candidate->link);
    const char *known = pw_catalogue_digest(context->catalogue, link, algorithm);
    return !known || g_str_equal(known, hash + strlen(algorithm) + 1);
}

bool pw_candidate_has_hash(const PwResolveContext *context, const PwCandidate *candidate,
                           char *const *hashes)
{
    PwFile *file = candidate->file;
    if (hashes && !file->sha256 && !pw_candidate_error(candidate) && candidate->link)
        pw_catalogue_want_hash(context->catalogue, candidate->link);
    if (!file->sha256 || pw_hashes_allow(hashes, file))
        return true;
    for (; *hashes; hashes++)
        if (!g_str_has_prefix(*hashes, "sha256:") && has_other_hash(context, candidate, *hashes))
            return true;
    return false;
}

bool pw_candidate_is_among(const PwResolveContext *context, const PwCandidate *candidate,
                           const PwLinkArray *files)
{
    const PwLink *named = pw_link_array_find(files, candidate->file->name);
    if (!named || !pw_link_has_digest(named))
        return named != NULL;
    if (named->sha256 && candidate->file->sha256)
        return g_str_equal(named->sha256, candidate->file->sha256);
    g_autofree char *hash = named->sha256 ? g_strconcat("sha256:", named->sha256, NULL)
                                          : g_strdelimit(g_strdup(named->validator), "=", ':');
    return pw_candidate_has_hash(context, candidate, (char *[]){hash, NULL});
}
