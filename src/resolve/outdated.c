#include "resolve/outdated.h"

#include "base/groups.h"
#include "base/text.h"
#include "model/naming.h"
#include "resolve/toolkit.h"

void pw_update_free(PwUpdate *update)
{
    g_free(update->project);
    g_free(update->current);
    pw_newer_array_unref(update->newer);
    g_free(update);
}

static PwUpdate *new_update(const PwNewerFinder *finder, const PwPin *pin,
                            const PwNewerQuery *query)
{
    PwUpdate *update = g_new(PwUpdate, 1);
    *update = (PwUpdate){.config = finder->context->config,
                         .pin = pin,
                         .project = g_strdup(query->project),
                         .current = g_strdup(pw_version_text(query->current)),
                         .of_toolkit = pw_toolkit_names(finder->toolkit, query->project) ||
                                       g_str_equal(query->project, PW_TOOLKIT_PROJECT),
                         .newer = pw_newer_find(finder, query)};
    for (unsigned i = update->newer->len; i-- > 0;)
        if (!pw_newer_is_update(update->newer->pdata[i]))
            g_ptr_array_remove_index(&update->newer->untyped, i);
    return update;
}

static void note_passed_over(PwNewer *newer)
{
    pw_newer_rule_out(newer, PW_OBSTACLE_CONFLICT, "it does not install with the rest of the list");
}

/* What stands against moving an exact pin is for the search of `bump` to say. */
static PwUpdate *check_pin(const PwNewerFinder *finder, const PwOutcome *outcome)
{
    const PwRequirement *requirement = outcome->pin->requirement;
    PwNewerQuery query = pw_newer_query_for(finder, outcome);
    PwUpdate *update = new_update(finder, outcome->pin, &query);
    PW_FOREACH(PwNewer, newer,
               pw_specifier_exact(requirement->specifier) || outcome->pin->files ? NULL
                                                                                 : update->newer) {
        if (!pw_specifier_contains(requirement->specifier, newer->version))
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "the pin is %s", requirement->text);
        note_passed_over(newer);
    }
    PW_FOREACH(PwNewer, newer,
               outcome->pin->is_locked || outcome->pin->files ? update->newer : NULL)
        pw_newer_rule_out(newer, PW_OBSTACLE_UNEDITABLE, "a lock or a URL fixes its files");
    return update;
}

/* What the newest added wheel of each project needs directly. No plan of the pins has that. */
static GPtrArray *needs_of_added_wheels(const PwIndex *index)
{
    GPtrArray *reasons = pw_reasons_new();
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    PW_FOREACH(const char, project, projects) {
        const PwEntryArray *entries = pw_index_project(index, project);
        PwEntry *newest = entries->pdata[entries->len - 1];
        PW_FOREACH(const PwRequirement, need,
                   newest->origin == PW_ORIGIN_LOCAL ? newest->file->metadata->requires : NULL)
            pw_reasons_add(reasons, &(PwReason){need->project, .requirement = need->text,
                                                .parent_project = newest->name->project,
                                                .parent_version = (char *)pw_version_text(
                                                    newest->name->version)});
    }
    return reasons;
}

static const PwReason *find_cap(const GPtrArray *reasons, const PwVersion *version)
{
    PW_FOREACH(const PwReason, reason, reasons) {
        g_autoptr(PwRequirement) need = pw_requirement_parse(reason->requirement, NULL);
        if (need && !pw_specifier_contains(need->specifier, version))
            return reason;
    }
    return NULL;
}

/* The newest of `entries` that is not above `limit`, or without one that `reasons` allow. */
static PwEntry *newest_up_to(const PwEntryArray *entries, const PwVersion *limit,
                             const GPtrArray *reasons)
{
    for (unsigned i = entries ? entries->len : 0; i-- > 0;) {
        const PwVersion *version = entries->pdata[i]->name->version;
        if (limit ? pw_version_compare(version, limit) <= 0 : !find_cap(reasons, version))
            return entries->pdata[i];
    }
    return NULL;
}

static PwTargetSet targets_of_project(const PwTargets *targets, const PwEntryArray *entries)
{
    PwTargetSet served = PW_NO_TARGETS;
    PW_FOREACH(PwEntry, entry, entries)
        served = pw_target_set_union(served, pw_targets_for_tags(targets, entry->name->tags));
    return served;
}

/* It is measured from what the index has, so a release that the next sync brings is listed too. */
static PwUpdate *check_dependency(const PwNewerFinder *finder, const PwPlan *plan,
                                  const char *project, const GPtrArray *reasons)
{
    const PwEntryArray *published = pw_index_project(finder->context->published, project);
    const PwEntryArray *files = pw_index_project(plan->files, project);
    PwEntry *planned = newest_up_to(files, NULL, NULL);
    PwEntry *current =
        newest_up_to(published, planned ? planned->name->version : NULL, reasons) ?: planned;
    if (!current || current->origin != PW_ORIGIN_UPSTREAM)
        return NULL;
    PwNewerQuery query = {
        project, current->name->version,
        .wanted = targets_of_project(finder->context->config->targets, files ?: published)};
    PwUpdate *update = new_update(finder, NULL, &query);
    PW_FOREACH(PwNewer, newer, update->newer) {
        if (planned && pw_version_compare(newer->version, planned->name->version) <= 0)
            break;
        const PwReason *cap = find_cap(reasons, newer->version);
        if (cap)
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "%s %s needs %s", cap->parent_project,
                              cap->parent_version, cap->requirement);
        if (!planned)
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND,
                              "only added wheels need it; pin it to keep it fresh");
        if (pw_target_set_equal(newer->lacking, query.wanted))
            pw_newer_rule_out(newer, PW_OBSTACLE_TARGETS, "it has no wheel for any target");
        note_passed_over(newer);
    }
    return update;
}

static void check_dependencies(const PwNewerFinder *finder, const PwPlan *plan, PwUpdates *updates)
{
    g_autoptr(GPtrArray) of_added = needs_of_added_wheels(finder->context->published);
    g_autoptr(GHashTable) needs = pw_groups_new();
    PW_FOREACH(const PwReason, reason, plan->reasons)
        if (reason->parent_project)
            pw_groups_add(needs, reason->project, reason);
    PW_FOREACH(const PwReason, reason, of_added)
        if (!pw_index_project(plan->files, reason->project))
            pw_groups_add(needs, reason->project, reason);
    PW_FOREACH(const PwUpdate, update, updates)
        g_hash_table_remove(needs, update->project);

    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(needs);
    PW_FOREACH(const char, project, projects) {
        PwUpdate *update =
            check_dependency(finder, plan, project, g_hash_table_lookup(needs, project));
        if (update)
            pw_updates_append(updates, update);
    }
}

PwUpdates *pw_outdated_find(const PwResolveContext *context, const PwPlan *plan)
{
    unsigned misses = pw_context_misses(context);
    g_autoptr(PwNewerFinder) finder = pw_newer_finder_new(context, plan->lists);
    g_autoptr(PwUpdates) updates = pw_updates_new();
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        if (outcome->newest)
            pw_updates_append(updates, check_pin(finder, outcome));
    check_dependencies(finder, plan, updates);
    return pw_context_misses(context) == misses ? g_steal_pointer(&updates) : NULL;
}

/* The toolkit's own libraries differ from one CUDA to the next by design. */
static char *drift_key(const PwUpdate *update)
{
    g_autofree char *parent = g_path_get_dirname(update->config->name);
    g_autofree char *library = pw_naming_library(update->project);
    g_autofree char *cuda = update->of_toolkit ? pw_cuda_text(update->config->cuda) : NULL;
    return g_strjoin(" ", library, parent, cuda, NULL);
}

static bool same_public_version(const char *a, const char *b)
{
    g_autoptr(PwVersion) left = pw_version_parse(a, NULL);
    g_autoptr(PwVersion) right = pw_version_parse(b, NULL);
    return pw_version_compare_public(left, right) == 0;
}

static bool pins_version(const GPtrArray *group, const PwIndexConfig *config, const char *version)
{
    PW_FOREACH(const PwUpdate, update, group)
        if (update->config == config && same_public_version(update->current, version))
            return true;
    return false;
}

static bool has_drifted(const GPtrArray *group, const GPtrArray *asked)
{
    PW_FOREACH(const PwUpdate, one, group)
        PW_FOREACH(const PwUpdate, other,
                   g_ptr_array_find((GPtrArray *)asked, one->config, NULL) ? group : NULL)
            if (!pins_version(group, one->config, other->current) ||
                !pins_version(group, other->config, one->current))
                return true;
    return false;
}

GPtrArray *pw_outdated_drift(const PwUpdates *updates, const GPtrArray *asked)
{
    g_autoptr(GHashTable) groups = pw_groups_new();
    PW_FOREACH(const PwUpdate, update, updates) {
        g_autofree char *key = drift_key(update);
        if (update->pin)
            pw_groups_add(groups, key, update);
    }
    GPtrArray *drifted = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) keys = pw_text_sorted_keys(groups);
    PW_FOREACH(const char, key, keys) {
        GPtrArray *group = g_hash_table_lookup(groups, key);
        if (has_drifted(group, asked))
            g_ptr_array_add(drifted, g_ptr_array_ref(group));
    }
    return drifted;
}
