#include "resolve/cooldown.h"

#include "base/clock.h"

bool pw_cooldown_holds(const PwResolveContext *context, const PwCandidate *candidate)
{
    return context->config->cooldown && candidate->link && !candidate->entry &&
           candidate->link->available_since > context->now - context->config->cooldown;
}

static const PwCandidate *candidate_at(const GPtrArray *candidates, unsigned position)
{
    return g_ptr_array_index(candidates, position);
}

void pw_cooldown_drop_young(const PwResolveContext *context, GPtrArray *candidates, bool all)
{
    if (!context->config->cooldown)
        return;
    unsigned kept = 0;
    for (unsigned start = 0, end = 0; start < candidates->len; start = end) {
        const PwVersion *version = candidate_at(candidates, start)->version;
        bool has_old_wheel = false;
        for (; end < candidates->len; end++) {
            const PwCandidate *candidate = candidate_at(candidates, end);
            if (pw_version_compare(candidate->version, version) != 0)
                break;
            has_old_wheel |= pw_filename_is_wheel(candidate->file->name) &&
                             !pw_cooldown_holds(context, candidate);
        }
        for (unsigned i = start; i < end; i++)
            if (!(all || has_old_wheel) || !pw_cooldown_holds(context, candidate_at(candidates, i)))
                g_ptr_array_index(candidates, kept++) = g_ptr_array_index(candidates, i);
    }
    g_ptr_array_set_size(candidates, (int)kept);
}

unsigned pw_cooldown_count(const PwResolveContext *context, const PwSolution *solution)
{
    if (!context->config->cooldown || solution->status != PW_SOLVED)
        return 0;
    unsigned count = 0;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        count += pw_cooldown_holds(context, pick->candidate);
    return count;
}

bool pw_cooldown_holds_dependency(const PwResolveContext *context, const PwSolution *solution)
{
    unsigned count = pw_cooldown_count(context, solution);
    if (!count)
        return false;
    g_autoptr(GHashTable) pinned = g_hash_table_new(NULL, NULL);
    PW_FOREACH(const PwDependency, root, solution->roots) {
        const PwCandidate *candidate = pw_solution_pick(solution, root)->candidate;
        if (pw_cooldown_holds(context, candidate))
            g_hash_table_add(pinned, (void *)candidate);
    }
    return g_hash_table_size(pinned) < count;
}

char *pw_cooldown_describe(const PwResolveContext *context, const PwProjectCandidates *available,
                           const PwVersion *version)
{
    gint64 latest = 0;
    bool is_stated = false;
    for (unsigned i = pw_candidates_position(available, version); i < available->candidates->len;
         i++) {
        const PwCandidate *candidate = candidate_at(available->candidates, i);
        if (pw_version_compare(candidate->version, version) != 0)
            break;
        if (candidate->link && candidate->link->available_since > latest) {
            latest = candidate->link->available_since;
            is_stated = candidate->link->upload_time != NULL;
        }
    }
    g_autofree char *since = pw_clock_format(latest);
    g_autofree char *until = pw_clock_format(latest + context->config->cooldown);
    return g_strdup_printf("%s at %s, so the cooldown lasts until %s",
                           is_stated ? "uploaded" : "first seen", since, until);
}
