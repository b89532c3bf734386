#include "resolve/installer.h"

static PwTagFit fit_of(const PwTargetEval *eval, const PwCandidate *candidate)
{
    const char *tags = candidate->file->name->tags;
    return tags ? pw_tags_fit(tags, pw_targets_platform(eval->targets, eval->focus),
                              pw_targets_python(eval->targets, eval->focus))
                : (PwTagFit){0};
}

unsigned pw_installer_system_for(const PwTargetEval *eval, const PwCandidate *candidate)
{
    return fit_of(eval, candidate).oldest_system;
}

typedef struct {
    guint64 keys[6]; /* the first that differs decides, and the higher wins */
} Merit;

/* A wheel that is too new for the machine comes last, so that every release has a best one. A wheel
 * that is left out comes before it, and makes the search try another release, as the machine must.
 */
static Merit merit_of(const PwInstaller *installer, const PwTargetEval *eval,
                      const PwCandidate *candidate)
{
    const PwFilename *name = candidate->file->name;
    PwTagFit fit = fit_of(eval, candidate);
    return (Merit){
        {fit.oldest_system <= installer->system,
         !installer->left_out || !g_hash_table_contains(installer->left_out, candidate->file),
         pw_filename_is_wheel(name), fit.interpreter, MIN(fit.newest_system, installer->system),
         name->build ? 1 + g_ascii_strtoull(name->build, NULL, 10) : 0}};
}

static bool is_better(const Merit *a, const Merit *b)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(a->keys); i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] > b->keys[i];
    return false;
}

PwCandidate *pw_installer_file(const PwInstaller *installer, const PwTargetEval *eval,
                               const GPtrArray *release)
{
    PwCandidate *best = g_ptr_array_index(release, 0);
    if (release->len == 1 || !installer->takes_best_wheel)
        return best;
    Merit highest = {{0}};
    PW_FOREACH(PwCandidate, candidate, release) {
        Merit merit = merit_of(installer, eval, candidate);
        if (is_better(&merit, &highest)) {
            best = candidate;
            highest = merit;
        }
    }
    return best;
}
