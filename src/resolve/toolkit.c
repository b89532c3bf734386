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
static unsigned suitability(const PwCandidates *known, const PwCandidate *candidate,
                            const PwPin *pin)
{
    bool of_cuda = pw_toolkit_is_of_cuda(candidate->version, known->context->config->cuda);
    if (!(pin ? pw_filename_matches(candidate->file->name, pin->requirement) : of_cuda) ||
        !pw_filename_is_wheel(candidate->file->name) ||
        pw_error_is(pw_candidate_error(candidate), PW_ERROR_INVALID))
        return 0;
    bool withdrawn = candidate->yanked || pw_candidate_blocker(candidate, known->context->blocked);
    return 1 + 4 * of_cuda + 2 * !withdrawn + !pw_version_is_prerelease(candidate->version);
}

static PwCandidate *best_candidate(const PwCandidates *known, const PwProjectCandidates *available,
                                   const PwPin *pin)
{
    PwCandidate *best = NULL;
    unsigned highest = 1;
    for (unsigned i = 0; i < available->candidates->len; i++) {
        unsigned one = suitability(known, available->candidates->pdata[i], pin);
        if (one >= highest) {
            highest = one;
            best = available->candidates->pdata[i];
        }
    }
    return best;
}

PwReadiness pw_toolkit_find(PwCandidates *known, const PwPin *pin, PwFile **toolkit)
{
    *toolkit = NULL;
    if (!pw_context_has_upstream(known->context) || (!pin && !known->context->config->cuda.major))
        return PW_READY;
    const PwProjectCandidates *available = NULL;
    PwReadiness readiness = pw_candidates_of(known, PW_TOOLKIT_PROJECT, &available);
    if (readiness != PW_READY)
        return readiness;
    /* A pin that matches nothing fails by itself; the others still have the index's CUDA. */
    PwCandidate *best = best_candidate(known, available, pin);
    best = best ? best : best_candidate(known, available, NULL);
    if (best && !best->file->metadata)
        return pw_candidates_prepare(known, best);
    *toolkit = best ? best->file : NULL;
    return PW_READY;
}

const PwRequirement *pw_toolkit_names(PwFile *toolkit, const char *project)
{
    for (unsigned i = 0; toolkit && i < toolkit->metadata->requires->len; i++) {
        const PwRequirement *requirement = toolkit->metadata->requires->pdata[i];
        if (g_str_equal(requirement->project, project))
            return requirement;
    }
    return NULL;
}

const PwVersion *pw_toolkit_named_version(const PwProjectCandidates *available,
                                          const PwRequirement *named)
{
    PW_FOREACH(const PwCandidate, candidate, available->candidates)
        if (pw_filename_matches(candidate->file->name, named) && !candidate->yanked)
            return candidate->version;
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

static char *foreign_major(PwFile *file, PwCuda cuda, PwFile *toolkit)
{
    if (!cuda.major)
        return NULL;
    unsigned major = stated_major(file->name);
    if (major)
        return major == cuda.major ? NULL : g_strdup_printf("%u", major);
    g_autofree char *suffixed = pw_naming_with_suffix(file->name->project, cuda.major);
    return cuda.major < PW_FIRST_CUDA_WITHOUT_SUFFIX && pw_toolkit_names(toolkit, suffixed)
               ? g_strdup_printf("%d or later", PW_FIRST_CUDA_WITHOUT_SUFFIX)
               : NULL;
}

char *pw_toolkit_describe_foreign(PwFile *file, const PwIndexConfig *config, PwFile *toolkit)
{
    g_autofree char *major = foreign_major(file, config->cuda, toolkit);
    g_autofree char *release = major ? pw_filename_release_text(file->name) : NULL;
    return major ? g_strdup_printf("%s is for CUDA %s, but %s is for CUDA %u.%u", release, major,
                                   config->name, config->cuda.major, config->cuda.minor)
                 : NULL;
}

bool pw_toolkit_can_tell_cuda(PwCuda cuda, const char *project)
{
    return cuda.major && cuda.major < PW_FIRST_CUDA_WITHOUT_SUFFIX &&
           pw_naming_is_nvidia(project) && !pw_naming_cuda_major(project);
}
