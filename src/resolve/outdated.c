#include "resolve/outdated.h"

#include "base/groups.h"
#include "base/text.h"
#include "resolve/chooser.h"
#include "resolve/toolkit.h"

static void clear_newer(void *data)
{
    g_free(((PwNewer *)data)->version);
}

static void free_update(void *data)
{
    PwUpdate *update = data;
    g_free(update->project);
    g_free(update->current);
    g_array_unref(update->newer);
    g_free(update);
}

/* `ceiling` is the version that the CUDA's newest toolkit names, or NULL. */
static bool is_within_cuda(const PwCandidate *candidate, PwCuda cuda, const PwVersion *ceiling)
{
    if (cuda.major && g_str_equal(candidate->project, PW_TOOLKIT_PROJECT))
        return pw_toolkit_is_of_cuda(candidate->version, cuda);
    return !candidate->is_unsuitable &&
           (!ceiling || pw_version_compare(candidate->version, ceiling) <= 0);
}

static PwTargetSet targets_served(PwTargetEval *eval, PwFile *file, PwTargetSet wanted)
{
    PwTargetSet served = PW_NO_TARGETS;
    PW_FOREACH_TARGET_GROUP(eval, wanted, PW_LATEST_PATCH)
        if (pw_target_eval_tags_fit(eval, file) && !pw_target_eval_python_misfit(eval, file))
            served = pw_target_set_union(served, eval->alike);
    return served;
}

/* Whether the index would take another build of the version at `position`. */
static bool has_better_build(const PwResolveContext *context, const PwProjectCandidates *available,
                             unsigned position)
{
    PwAccelerator wanted = pw_index_accelerator(context->config);
    const GPtrArray *all = available->candidates;
    const PwCandidate *own = all->pdata[position];
    unsigned rank = pw_accelerator_rank(pw_accelerator_of_file(own->file->name, NULL), wanted);
    for (int step = -1; step <= 1 && wanted.kind; step += 2) {
        for (unsigned i = position + (unsigned)step; i < all->len; i += (unsigned)step) {
            const PwCandidate *other = all->pdata[i];
            if (pw_version_compare_through(other->version, own->version, PW_VERSION_DEV) != 0)
                break;
            if (!other->yanked &&
                pw_accelerator_rank(pw_accelerator_of_file(other->file->name, NULL), wanted) > rank)
                return true;
        }
    }
    return false;
}

static void find_newer(PwChooser *chooser, const PwProjectCandidates *available,
                       const PwOutcome *outcome, const PwRequirement *named, GArray *newer)
{
    const PwResolveContext *context = chooser->known->context;
    const PwVersion *current = outcome->newest->name->version;
    const PwVersion *ceiling = named ? pw_toolkit_named_version(available, named) : NULL;
    if (named && !ceiling)
        ceiling = current;
    const PwVersion *previous = NULL;
    for (unsigned i = available->candidates->len; i-- > 0;) {
        const PwCandidate *candidate = available->candidates->pdata[i];
        if (pw_version_compare(candidate->version, current) <= 0)
            break;
        if (candidate->yanked || pw_candidate_blocker(candidate, context->blocked) ||
            (pw_version_is_prerelease(candidate->version) && !pw_version_is_prerelease(current)) ||
            !is_within_cuda(candidate, context->config->cuda, ceiling) ||
            has_better_build(context, available, i))
            continue;
        if (!previous || pw_version_compare(previous, candidate->version) != 0) {
            PwNewer release = {g_strdup(pw_version_text(candidate->version)), outcome->wanted};
            g_array_append_val(newer, release);
        }
        previous = candidate->version;
        PwNewer *last = &g_array_index(newer, PwNewer, newer->len - 1);
        if (pw_filename_is_wheel(candidate->file->name))
            last->lacking = pw_target_set_minus(
                last->lacking, targets_served(chooser->eval, candidate->file, outcome->wanted));
    }
}

static PwUpdate *check_pin(PwChooser *chooser, PwFile *toolkit, const PwOutcome *outcome)
{
    const char *real = pw_entry_alias_of(outcome->newest);
    const char *project = real ? real : outcome->newest->name->project;
    const PwRequirement *named = pw_toolkit_names(toolkit, project);
    PwUpdate *update = g_new(PwUpdate, 1);
    *update = (PwUpdate){.config = chooser->known->context->config,
                         .pin = outcome->pin,
                         .project = g_strdup(project),
                         .current = g_strdup(pw_version_text(outcome->newest->name->version)),
                         .of_toolkit = named || g_str_equal(project, PW_TOOLKIT_PROJECT),
                         .newer = g_array_new(false, false, sizeof(PwNewer))};
    g_array_set_clear_func(update->newer, clear_newer);
    const PwProjectCandidates *available = NULL;
    if (pw_candidates_of(chooser->known, project, &available) == PW_READY)
        find_newer(chooser, available, outcome, named, update->newer);
    return update;
}

GPtrArray *pw_updates_new(void)
{
    return g_ptr_array_new_with_free_func(free_update);
}

bool pw_outdated_find(const PwResolveContext *context, const GPtrArray *lists, const PwPlan *plan,
                      GPtrArray *updates)
{
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, lists);
    PwFile *toolkit = NULL;
    const PwPin *pin = context->config->cuda.major ? NULL : chooser->index_toolkit;
    if (pw_toolkit_find(chooser->known, pin, &toolkit) == PW_PENDING)
        return false;
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        if (outcome->newest)
            g_ptr_array_add(updates, check_pin(chooser, toolkit, outcome));
    return true;
}

/* The toolkit's own libraries differ from one CUDA to the next by design. */
static char *drift_key(const PwUpdate *update)
{
    g_autofree char *parent = g_path_get_dirname(update->config->name);
    g_autofree char *library = pw_accelerator_library(update->project);
    g_autofree char *cuda = update->of_toolkit ? pw_cuda_text(update->config->cuda) : NULL;
    return g_strjoin(" ", library, parent, cuda, NULL);
}

static bool same_public_version(const char *a, const char *b)
{
    size_t length = strcspn(a, "+");
    return length == strcspn(b, "+") && strncmp(a, b, length) == 0;
}

static bool pins_version(const GPtrArray *group, const PwIndexConfig *config, const char *version)
{
    PW_FOREACH(const PwUpdate, update, group)
        if (update->config == config && same_public_version(update->current, version))
            return true;
    return false;
}

static bool has_drifted(const GPtrArray *group)
{
    for (unsigned i = 0; i < group->len; i++) {
        const PwIndexConfig *config = ((const PwUpdate *)group->pdata[i])->config;
        if (i && config == ((const PwUpdate *)group->pdata[i - 1])->config)
            continue;
        PW_FOREACH(const PwUpdate, other, group)
            if (other->config != config && !pins_version(group, config, other->current))
                return true;
    }
    return false;
}

GPtrArray *pw_outdated_drift(const GPtrArray *updates)
{
    g_autoptr(GHashTable) groups = pw_groups_new();
    for (unsigned i = 0; i < updates->len; i++) {
        g_autofree char *key = drift_key(updates->pdata[i]);
        pw_groups_add(groups, key, updates->pdata[i]);
    }
    GPtrArray *drifted = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) keys = pw_text_sorted_keys(groups);
    for (unsigned i = 0; i < keys->len; i++) {
        GPtrArray *group = g_hash_table_lookup(groups, keys->pdata[i]);
        if (has_drifted(group))
            g_ptr_array_add(drifted, g_ptr_array_ref(group));
    }
    return drifted;
}
