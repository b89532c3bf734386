#include "resolve/toolkit.h"

#include "model/naming.h"

bool pw_toolkit_is_of_cuda(const PwVersion *version, PwCuda cuda)
{
    return cuda.major && pw_version_part(version, 0) == cuda.major &&
           pw_version_part(version, 1) == cuda.minor;
}

bool pw_toolkit_read_label(const PwVersion *version, PwCuda *cuda)
{
    const char *local = pw_version_local(version);
    return local && g_str_has_prefix(local, "cu") && pw_cuda_parse(local, cuda, NULL);
}

/* 0 rules the candidate out. */
static unsigned merit(const PwShelf *shelf, const PwCandidate *candidate, const PwPin *pin)
{
    bool of_cuda = pw_toolkit_is_of_cuda(candidate->version, shelf->scope->config->cuda);
    if (!(pin ? pw_file_matches(candidate->file, pin->requirement) : of_cuda) ||
        !pw_file_is_wheel(candidate->file) || pw_error_is(candidate->file->error, PW_ERROR_INVALID))
        return 0;
    bool withdrawn = candidate->yanked || pw_scope_blocker(shelf->scope, candidate->file);
    return 1 + 4 * of_cuda + 2 * !withdrawn + !pw_version_is_prerelease(candidate->version);
}

static PwCandidate *best_candidate(const PwShelf *shelf, const PwOffer *offer, const PwPin *pin)
{
    PwCandidate *best = NULL;
    unsigned highest = 1;
    for (unsigned i = 0; i < offer->candidates->len; i++) {
        unsigned one = merit(shelf, offer->candidates->pdata[i], pin);
        if (one >= highest) {
            highest = one;
            best = offer->candidates->pdata[i];
        }
    }
    return best;
}

PwReadiness pw_toolkit_find(PwShelf *shelf, const PwPin *pin, const PwFile **toolkit)
{
    *toolkit = NULL;
    if (!shelf->scope->catalogue || (!pin && !shelf->scope->config->cuda.major))
        return PW_READY;
    const PwOffer *offer = NULL;
    PwReadiness readiness = pw_shelf_offer(shelf, PW_TOOLKIT_PROJECT, &offer);
    if (readiness != PW_READY)
        return readiness;
    /* A pin that matches nothing fails by itself; the others still have the index's CUDA. */
    PwCandidate *best = best_candidate(shelf, offer, pin);
    best = best ? best : best_candidate(shelf, offer, NULL);
    if (best && !best->file->metadata)
        return pw_shelf_prepare(shelf, best);
    *toolkit = best ? best->file : NULL;
    return PW_READY;
}

const PwRequirement *pw_toolkit_names(const PwFile *toolkit, const char *project)
{
    for (unsigned i = 0; toolkit && i < toolkit->metadata->requires->len; i++) {
        const PwRequirement *requirement = toolkit->metadata->requires->pdata[i];
        if (g_str_equal(requirement->project, project))
            return requirement;
    }
    return NULL;
}

const PwVersion *pw_toolkit_named_version(const PwOffer *offer, const PwRequirement *named)
{
    for (unsigned i = 0; i < offer->candidates->len; i++) {
        const PwCandidate *candidate = offer->candidates->pdata[i];
        if (pw_file_matches(candidate->file, named) && !candidate->yanked)
            return candidate->version;
    }
    return NULL;
}

static unsigned stated_major(const PwFilename *name)
{
    PwCuda label;
    if (g_str_equal(name->project, PW_TOOLKIT_PROJECT))
        return (unsigned)pw_version_part(name->version, 0);
    if (pw_toolkit_read_label(name->version, &label))
        return label.major;
    return pw_naming_cuda_major(name->project);
}

static char *foreign_major(const PwFile *file, PwCuda cuda, const PwFile *toolkit)
{
    if (!cuda.major || file->origin == PW_ORIGIN_ALIAS)
        return NULL;
    unsigned major = stated_major(file->name);
    if (major)
        return major == cuda.major ? NULL : g_strdup_printf("%u", major);
    g_autofree char *suffixed = pw_naming_with_suffix(file->name->project, cuda.major);
    return cuda.major < PW_FIRST_CUDA_WITHOUT_SUFFIX && pw_toolkit_names(toolkit, suffixed)
               ? g_strdup_printf("%d or later", PW_FIRST_CUDA_WITHOUT_SUFFIX)
               : NULL;
}

char *pw_toolkit_describe_foreign(const PwFile *file, const PwIndexConfig *config,
                                  const PwFile *toolkit)
{
    g_autofree char *major = foreign_major(file, config->cuda, toolkit);
    g_autofree char *release = major ? pw_file_release_text(file) : NULL;
    return major ? g_strdup_printf("%s is for CUDA %s, but %s is for CUDA %u.%u", release, major,
                                   config->name, config->cuda.major, config->cuda.minor)
                 : NULL;
}
