#include "resolve/plan.h"

#include "base/text.h"
#include "resolve/held_back.h"
#include "resolve/lock_errors.h"
#include "resolve/pin_errors.h"
#include "resolve/pinned_links.h"
#include "resolve/release_warnings.h"
#include "resolve/toolkit.h"

typedef struct {
    PwPlan *plan;
    PwChooser *chooser;
    GHashTable *seen_dependencies;
    GHashTable *nodes;      /* PwDependency to its PwPlanNode */
    GHashTable *seen_texts; /* of releases and of reasons */
} Collector;

static void clear_outcome(void *data)
{
    PwOutcome *outcome = data;
    g_free(outcome->failure);
    g_free(outcome->unmet);
    g_clear_pointer(&outcome->roots, g_ptr_array_unref);
    if (outcome->newest)
        pw_entry_unref(outcome->newest);
}

static PwPlan *new_plan(const PwResolveContext *context, const GPtrArray *lists)
{
    PwPlan *plan = g_rc_box_new(PwPlan);
    *plan = (PwPlan){.files = pw_index_new(context->config->name),
                     .links = pw_link_array_new(),
                     .outcomes = g_array_new(false, false, sizeof(PwOutcome)),
                     .problems = pw_problems_new(),
                     .renames = pw_renames_new(),
                     .reasons = pw_reasons_new(),
                     .nodes = g_ptr_array_new_with_free_func((GDestroyNotify)pw_plan_node_free),
                     .lists = g_ptr_array_ref((GPtrArray *)lists)};
    g_array_set_clear_func(plan->outcomes, clear_outcome);
    return plan;
}

static void clear_plan(void *data)
{
    PwPlan *plan = data;
    pw_index_free(plan->files);
    pw_link_array_unref(plan->links);
    g_array_unref(plan->outcomes);
    pw_problems_unref(plan->problems);
    g_ptr_array_unref(plan->renames);
    g_ptr_array_unref(plan->reasons);
    g_ptr_array_unref(plan->nodes);
    g_ptr_array_unref(plan->lists);
    if (plan->toolkit)
        pw_file_free(plan->toolkit);
}

PwPlan *pw_plan_ref(PwPlan *plan)
{
    return g_rc_box_acquire(plan);
}

void pw_plan_unref(PwPlan *plan)
{
    g_rc_box_release_full(plan, clear_plan);
}

/* `held_back` has a PwHeldBack for each of `results`, or is empty. */
static void solve_every_target(PwChooser *chooser, const GPtrArray *results,
                               const GPtrArray *held_back)
{
    PwTargetEval *eval = chooser->eval;
    for (unsigned patch = 0; patch < PW_PATCH_LIMIT; patch++)
        for (unsigned i = 0; i < results->len && pw_target_set_any(eval->changes_at[patch]); i++)
            PW_FOREACH_TARGET_GROUP(eval, eval->changes_at[patch], patch) {
                pw_list_solve(results->pdata[i], chooser);
                if (held_back->len)
                    pw_held_back_check(held_back->pdata[i], chooser);
            }
}

static void note_reason(Collector *collector, const PwDependency *dependency,
                        const PwCandidate *chosen)
{
    const PwCandidate *parent = dependency->parent;
    PwReason reason = {.project = (char *)chosen->project,
                       .version = (char *)pw_version_text(chosen->version),
                       .requirement = dependency->requirement->text,
                       .place = parent ? NULL : dependency->pin->place,
                       .parent_project = parent ? (char *)parent->project : NULL,
                       .parent_version = parent ? (char *)pw_version_text(parent->version) : NULL};
    char *key =
        g_strjoin(" ", reason.version, reason.requirement,
                  parent ? reason.parent_project : reason.place, reason.parent_version, NULL);
    if (g_hash_table_add(collector->seen_texts, key))
        pw_reasons_add(collector->plan->reasons, &reason);
}

void pw_plan_add_candidate(PwPlan *plan, const PwCandidate *candidate)
{
    g_autoptr(PwEntry) entry = candidate->entry
                                   ? pw_entry_ref(candidate->entry)
                                   : pw_entry_for_link(candidate->link, PW_ORIGIN_UPSTREAM);
    pw_index_put(plan->files, entry);
    if (!candidate->entry)
        pw_link_array_append(plan->links, pw_link_ref(candidate->link));
    if (candidate->real)
        pw_renames_add(plan->renames, candidate->project, candidate->real->project,
                       pw_version_text(candidate->version), candidate->rename_reason);
}

void pw_plan_refresh(PwPlan *plan)
{
    PW_FOREACH(const PwLink, link, plan->links) {
        g_autoptr(PwEntry) entry = pw_entry_for_link(link, PW_ORIGIN_UPSTREAM);
        pw_index_put(plan->files, entry);
    }
}

static PwPlanNode *node_for(Collector *collector, const PwDependency *dependency)
{
    PwPlanNode *node = g_hash_table_lookup(collector->nodes, dependency);
    if (!node) {
        node = pw_plan_node_new();
        g_ptr_array_add(collector->plan->nodes, node);
        g_hash_table_insert(collector->nodes, (void *)dependency, node);
    }
    return node;
}

static void gather_dependency(Collector *collector, const PwListResult *result,
                              const PwSolution *solution, const PwDependency *dependency)
{
    const PwPick *pick = pw_solution_pick(solution, dependency);
    const PwCandidate *chosen = pick->candidate;
    PwPlanNode *node = node_for(collector, dependency);
    bool is_new = false;
    PW_FOREACH(const PwCandidate, candidate, pick->release) {
        if (candidate != chosen && g_hash_table_contains(result->left_out, candidate->file))
            continue;
        g_ptr_array_add(node->filenames, pw_filename_ref(candidate->file->name));
        if (!pw_index_find(collector->plan->files, candidate->file->name)) {
            pw_plan_add_candidate(collector->plan, candidate);
            is_new = true;
        }
    }
    PW_FOREACH(const PwDependency, next, pick->dependencies)
        if (pw_dependency_follows_from(next, dependency))
            pw_plan_node_add_child(node, node_for(collector, next));
    const PwResolveContext *context = collector->chooser->known->context;
    if (is_new && (pw_context_has_upstream(context) || context->guiding_pins))
        pw_warn_about_release(collector->chooser, solution, dependency);
}

/* Returns the node of `root`. The root of a sibling is no pin, and so no reason. */
static PwPlanNode *gather_solution(Collector *collector, const PwListResult *result,
                                   const PwPinSolution *solved, bool is_sibling)
{
    g_autoptr(GPtrArray) dependencies =
        pw_solution_reach(solved->solution, solved->root, collector->seen_dependencies);
    PW_FOREACH(const PwDependency, dependency, dependencies) {
        gather_dependency(collector, result, solved->solution, dependency);
        if (dependency->parent || !is_sibling)
            note_reason(collector, dependency,
                        pw_solution_pick(solved->solution, dependency)->candidate);
    }
    return node_for(collector, solved->root);
}

static void gather_pin(Collector *collector, const PwListResult *result, const PwPinResult *pin,
                       PwOutcome *outcome)
{
    PwFile *newest = NULL;
    outcome->roots = g_ptr_array_new();
    PW_FOREACH_VALUE(const PwPinSolution, solved, pin->solutions) {
        g_ptr_array_add(outcome->roots, gather_solution(collector, result, solved, false));
        pw_warn_about_extras(collector->chooser, solved->solution, solved->root);
        PwFile *file = pw_solution_pick(solved->solution, solved->root)->candidate->file;
        newest = !newest || pw_filename_compare(file->name, newest->name) > 0 ? file : newest;
    }
    PW_FOREACH(const PwSolution, solution, pin->siblings) {
        PwPinSolution sibling = {solution, g_ptr_array_index(solution->roots, 0)};
        g_ptr_array_add(outcome->roots, gather_solution(collector, result, &sibling, true));
    }
    outcome->newest =
        newest ? pw_entry_ref(pw_index_find(collector->plan->files, newest->name)) : NULL;
}

static void gather_files(PwPlan *plan, PwChooser *chooser, const GPtrArray *results)
{
    g_autoptr(GHashTable) dependencies = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    Collector collector = {plan, chooser, dependencies, nodes, texts};
    unsigned position = 0;
    PW_FOREACH(const PwListResult, result, results) {
        for (unsigned j = 0; j < result->pins->len; j++) {
            PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, position++);
            if (!outcome->failed)
                gather_pin(&collector, result, &g_array_index(result->pins, PwPinResult, j),
                           outcome);
        }
    }
}

static bool has_name_for_toolkit(const PwIndex *index, PwCuda cuda)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project; g_hash_table_iter_next(&iter, &project, NULL);)
        if (pw_toolkit_can_tell_cuda(cuda, project))
            return true;
    return false;
}

/* The gate needs it, and cannot ask upstream. */
static void find_toolkit(PwPlan *plan, PwChooser *chooser)
{
    const PwResolveContext *context = chooser->known->context;
    PwFile *toolkit = NULL;
    if (has_name_for_toolkit(plan->files, context->config->cuda) ||
        has_name_for_toolkit(context->published, context->config->cuda))
        pw_toolkit_find(chooser->known, chooser->index_toolkit, &toolkit);
    plan->toolkit = toolkit ? pw_file_copy(toolkit) : NULL;
}

PwPlan *pw_plan_solve(const PwResolveContext *context, const GPtrArray *lists)
{
    if (pw_context_has_upstream(context))
        pw_pinned_links_offer(context->catalogue, context->config->name,
                              context->guiding_pins ?: lists);
    g_autoptr(PwChooser) chooser =
        pw_chooser_new(context, context->guiding_pins ? context->guiding_pins : lists);
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)pw_list_result_free);
    g_autoptr(GPtrArray) held_back =
        g_ptr_array_new_with_free_func((GDestroyNotify)pw_held_back_free);
    PW_FOREACH(const PwPinList, list, lists) {
        PwListResult *result = pw_list_result_new(list);
        g_ptr_array_add(results, result);
        if (pw_context_has_upstream(context) && !context->guiding_pins)
            g_ptr_array_add(held_back, pw_held_back_new(result));
    }
    unsigned misses = pw_context_misses(context);
    solve_every_target(chooser, results, held_back);
    if (pw_context_misses(context) != misses)
        return NULL;

    g_autoptr(PwPlan) plan = new_plan(context, lists);
    pw_pin_errors_report(plan, context, results);
    gather_files(plan, chooser, results);
    PW_FOREACH(const PwHeldBack, held, held_back)
        pw_held_back_report(held, context->config, plan->problems);
    if (pw_context_has_upstream(context)) {
        pw_lock_errors_report(plan, chooser->known);
        find_toolkit(plan, chooser);
    }
    pw_problems_sort(chooser->known->warnings);
    pw_problems_add_all(plan->problems, chooser->known->warnings, context->config->name);
    return pw_context_misses(context) != misses ? NULL : g_steal_pointer(&plan);
}
