#include "resolve/toolkit.h"

#include "model/naming.h"
#include "resolve/cooldown.h"

bool pw_toolkit_is_of_cuda(const PwVersion *version, PwCuda cuda)
{
    return cuda.major && pw_version_part(version, 0) == cuda.major &&
           pw_version_part(version, 1) == cuda.minor;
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
    return 1 + 8 * of_cuda + 4 * !withdrawn + 2 * !pw_version_is_prerelease(candidate->version) +
           !pw_cooldown_holds(known->context, candidate);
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

/* Nobody asked for it, so an upstream that lets only approved projects through is one without it.
 * A fault that may pass is different: the next run would then choose other versions. */
static bool is_refused(PwCandidates *known)
{
    const PwProject *project = pw_context_project(known->context, PW_TOOLKIT_PROJECT);
    if (project->is_refused)
        pw_candidates_warn(
            known, PW_PROBLEM_TOOLKIT_MISMATCH, PW_TOOLKIT_PROJECT,
            pw_candidates_text(
                known, "%s\nwithout %s, a library that no pin settles may belong to a later CUDA",
                project->error->message, PW_TOOLKIT_PROJECT));
    return project->is_refused;
}

PwReadiness pw_toolkit_find(PwCandidates *known, const PwPin *pin, PwFile **toolkit)
{
    *toolkit = NULL;
    if (!pw_context_has_upstream(known->context) || (!pin && !known->context->config->cuda.major))
        return PW_READY;
    const PwProjectCandidates *available = NULL;
    PwReadiness readiness = pw_candidates_of(known, PW_TOOLKIT_PROJECT, &available);
    if (readiness != PW_READY)
        return readiness == PW_FAILED && !pin && is_refused(known) ? PW_READY : readiness;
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
    PW_FOREACH(const PwRequirement, requirement, toolkit ? toolkit->metadata->requires : NULL) {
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

bool pw_toolkit_can_tell_cuda(PwCuda cuda, const char *project)
{
    return cuda.major && cuda.major < PW_FIRST_CUDA_WITHOUT_SUFFIX &&
           pw_naming_is_nvidia(project) && !pw_naming_cuda_major(project);
}
