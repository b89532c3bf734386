#include "resolve/builds.h"

#include "base/groups.h"

typedef struct {
    PwPlan *plan;
    GPtrArray *lists;   /* PwPinList, one for each sdist of this round */
    GHashTable *sdists; /* the place of a list's pins, to the PwFilename that they build */
} Round;

static void add_list(Round *round, PwEntry *sdist)
{
    g_autofree char *place = g_strconcat("the build of ", sdist->name->text, NULL);
    if (g_hash_table_contains(round->sdists, place))
        return;
    PwPinList *list = pw_pin_list_new(place);
    PW_FOREACH(const PwRequirement, requirement, sdist->file->metadata->build_requires)
        g_ptr_array_add(list->pins, pw_pin_new(requirement, place));
    g_ptr_array_add(round->lists, list);
    g_hash_table_insert(round->sdists, g_steal_pointer(&place), pw_filename_ref(sdist->name));
}

static void take_problems(PwPlan *plan, const PwPlan *builds)
{
    PW_FOREACH(const PwProblem, problem, builds->problems) {
        if (problem->code == PW_PROBLEM_UNRESOLVABLE || problem->code == PW_PROBLEM_GAP ||
            problem->code == PW_PROBLEM_CONFLICT) {
            pw_problems_add(plan->problems, PW_PROBLEM_NEEDS_BUILD, problem->index,
                            problem->subject, "%s\nso that sdist does not build from %s alone",
                            problem->message, plan->files->name);
            continue;
        }
        PwProblem *copy = pw_problems_add_copy(plan->problems, problem, problem->index);
        g_clear_pointer(&copy->pins, g_ptr_array_unref);
    }
}

static void take_reasons(const Round *round, const PwPlan *builds)
{
    PW_FOREACH(const PwReason, found, builds->reasons) {
        PwReason reason = *found;
        const PwFilename *sdist =
            found->place ? g_hash_table_lookup(round->sdists, found->place) : NULL;
        g_autofree char *text = g_strconcat(found->requirement, " to build", NULL);
        if (sdist) {
            reason.place = NULL;
            reason.requirement = text;
            reason.parent_project = sdist->project;
            reason.parent_version = (char *)pw_version_text(sdist->version);
        }
        pw_reasons_add(round->plan->reasons, &reason);
    }
}

/* Hangs each build below its sdist, so that it leaves the plan with that. */
static void take_nodes(const Round *round, PwPlan *builds)
{
    g_autoptr(GHashTable) holders = pw_groups_new();
    PW_FOREACH(const PwPlanNode, node, round->plan->nodes)
        PW_FOREACH(const PwFilename, name, node->filenames)
            if (!pw_filename_is_wheel(name))
                pw_groups_add(holders, name->text, node);
    PW_FOREACH_VALUE(const PwOutcome, outcome, builds->outcomes) {
        const PwFilename *sdist = g_hash_table_lookup(round->sdists, outcome->pin->place);
        PW_FOREACH(PwPlanNode, holder, (GPtrArray *)g_hash_table_lookup(holders, sdist->text))
            PW_FOREACH(const PwPlanNode, root, outcome->roots)
                pw_plan_node_add_child(holder, root);
    }
    g_ptr_array_set_free_func(builds->nodes, NULL);
    g_ptr_array_extend(round->plan->nodes, builds->nodes, NULL, NULL);
}

static void take_plan(const Round *round, PwPlan *builds)
{
    PwPlan *plan = round->plan;
    PW_FOREACH(const PwLink, link, builds->links)
        if (!pw_index_find(plan->files, link->name))
            pw_link_array_append(plan->links, pw_link_ref(link));
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(builds->files, plan->files);
    PW_FOREACH(PwEntry, entry, fresh)
        pw_index_put(plan->files, entry);
    PW_FOREACH(const PwRename, rename, builds->renames)
        pw_renames_add(plan->renames, rename->requested, rename->resolved, rename->version,
                       rename->reason);
    take_problems(plan, builds);
    take_reasons(round, builds);
    take_nodes(round, builds);
}

void pw_plan_add_builds(PwPlan *plan, const PwResolveContext *context)
{
    if (!context->config->sdists || !context->config->dependencies)
        return;
    PwResolveContext nested = *context;
    nested.guiding_pins = context->guiding_pins ?: plan->lists;
    nested.preferred = context->preferred ?: plan->files;
    g_autoptr(GHashTable) sdists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pw_filename_unref);
    /* What builds one sdist may come with an sdist of its own. */
    for (;;) {
        g_autoptr(GPtrArray) lists = pw_pin_lists_new();
        Round round = {plan, lists, sdists};
        g_autoptr(PwEntryArray) entries = pw_index_entries(plan->files);
        PW_FOREACH(PwEntry, entry, entries)
            if (!pw_filename_is_wheel(entry->name) && entry->file->metadata->build_requires)
                add_list(&round, entry);
        g_autoptr(PwPlan) builds = lists->len ? pw_plan_solve(&nested, lists) : NULL;
        if (!builds)
            return;
        take_plan(&round, builds);
    }
}
