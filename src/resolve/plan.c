#include "resolve/plan.h"

#include "base/text.h"
#include "resolve/pin_errors.h"
#include "resolve/release_warnings.h"

typedef struct {
    PwPlan *plan;
    PwChooser *chooser;
    GHashTable *seen_dependencies;
    GHashTable *seen_texts; /* of releases and of reasons */
} Collector;

static void clear_outcome(void *data)
{
    PwOutcome *outcome = data;
    g_free(outcome->failure);
    if (outcome->newest)
        pw_entry_unref(outcome->newest);
}

static PwPlan *new_plan(const PwResolveContext *context)
{
    PwPlan *plan = g_new(PwPlan, 1);
    *plan = (PwPlan){.files = pw_index_new(context->config->name),
                     .links = pw_link_array_new(),
                     .outcomes = g_array_new(false, false, sizeof(PwOutcome)),
                     .problems = pw_problems_new(),
                     .renames = pw_renames_new(),
                     .reasons = pw_reasons_new()};
    g_array_set_clear_func(plan->outcomes, clear_outcome);
    return plan;
}

void pw_plan_free(PwPlan *plan)
{
    pw_index_free(plan->files);
    pw_link_array_unref(plan->links);
    g_array_unref(plan->outcomes);
    pw_problems_unref(plan->problems);
    g_ptr_array_unref(plan->renames);
    g_ptr_array_unref(plan->reasons);
    g_free(plan);
}

static void solve_every_target(PwChooser *chooser, const GPtrArray *results)
{
    PwTargetEval *eval = chooser->eval;
    for (unsigned patch = 0; patch < PW_PATCH_LIMIT; patch++)
        for (unsigned i = 0; i < results->len && pw_target_set_any(eval->changes_at[patch]); i++)
            PW_FOREACH_TARGET_GROUP(eval, eval->changes_at[patch], patch)
                pw_list_solve(results->pdata[i], chooser);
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

static void add_candidate(PwPlan *plan, const PwCandidate *candidate)
{
    g_autoptr(PwEntry) entry = candidate->entry
                                   ? pw_entry_ref(candidate->entry)
                                   : pw_entry_for_link(candidate->link, PW_ORIGIN_UPSTREAM);
    pw_index_put(plan->files, entry);
    if (!candidate->entry)
        pw_link_array_append(plan->links, pw_link_ref(candidate->link));
}

void pw_plan_refresh(PwPlan *plan)
{
    PW_FOREACH(const PwLink, link, plan->links) {
        g_autoptr(PwEntry) entry = pw_entry_for_link(link, PW_ORIGIN_UPSTREAM);
        pw_index_put(plan->files, entry);
    }
}

static void gather_dependency(Collector *collector, const PwListResult *result,
                              const PwSolution *solution, const PwDependency *dependency)
{
    const PwPick *pick = pw_solution_pick(solution, dependency);
    const PwCandidate *chosen = pick->candidate;
    bool is_new = false;
    for (unsigned i = 0; i < pick->release->len; i++) {
        PwFile *file = ((const PwCandidate *)pick->release->pdata[i])->file;
        if (!pw_index_find(collector->plan->files, file->name) &&
            (i == 0 || !g_hash_table_contains(result->left_out, file))) {
            add_candidate(collector->plan, pick->release->pdata[i]);
            is_new = true;
        }
    }
    note_reason(collector, dependency, chosen);
    const PwResolveContext *context = collector->chooser->known->context;
    if (is_new && (pw_context_has_upstream(context) || context->guiding_pins))
        pw_warn_about_release(collector->chooser, solution, dependency);
    if (is_new && chosen->real)
        pw_renames_add(collector->plan->renames, chosen->project, chosen->real->project,
                       pw_version_text(chosen->version), chosen->rename_reason);
}

static void gather_pin(Collector *collector, const PwListResult *result, const PwPinResult *pin,
                       PwOutcome *outcome)
{
    PwFile *newest = NULL;
    PW_FOREACH_VALUE(const PwPinSolution, solved, pin->solutions) {
        g_autoptr(GPtrArray) dependencies =
            pw_solution_reach(solved->solution, solved->root, collector->seen_dependencies);
        for (unsigned j = 0; j < dependencies->len; j++)
            gather_dependency(collector, result, solved->solution, dependencies->pdata[j]);
        pw_warn_about_extras(collector->chooser, solved->solution, solved->root);
        PwFile *file = pw_solution_pick(solved->solution, solved->root)->candidate->file;
        newest = !newest || pw_filename_compare(file->name, newest->name) > 0 ? file : newest;
    }
    outcome->newest =
        newest ? pw_entry_ref(pw_index_find(collector->plan->files, newest->name)) : NULL;
}

static void gather_files(PwPlan *plan, PwChooser *chooser, const GPtrArray *results)
{
    g_autoptr(GHashTable) dependencies = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Collector collector = {plan, chooser, dependencies, texts};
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

/* A wheel of another CUDA harms installs for as long as it is published, pinned or not. */
static void check_unpinned_cuda(PwPlan *plan, PwChooser *chooser)
{
    const PwResolveContext *context = chooser->known->context;
    g_autoptr(PwEntryArray) files = pw_index_entries(context->published);
    for (unsigned i = 0; i < files->len; i = pw_entry_array_release_end(files, i)) {
        PwFile *file = files->pdata[i]->file;
        const char *foreign = files->pdata[i]->origin == PW_ORIGIN_ALIAS ||
                                      pw_index_find_release(plan->files, file->name)
                                  ? NULL
                                  : pw_describe_foreign_cuda(chooser, chooser->index_toolkit, file);
        if (foreign)
            pw_problems_add(plan->problems, PW_PROBLEM_WRONG_ACCELERATOR, context->config->name,
                            file->name->project, "%s\nto take it out: pinwheel remove %s %s==%s",
                            foreign, context->config->name, file->name->project,
                            pw_version_text(file->name->version))
                ->severity = context->mixed_cuda_fails ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING;
    }
}

PwPlan *pw_plan_make(const PwResolveContext *context, const GPtrArray *lists)
{
    g_autoptr(PwChooser) chooser =
        pw_chooser_new(context, context->guiding_pins ? context->guiding_pins : lists);
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)pw_list_result_free);
    for (unsigned i = 0; i < lists->len; i++)
        g_ptr_array_add(results, pw_list_result_new(lists->pdata[i]));
    unsigned misses = pw_context_misses(context);
    solve_every_target(chooser, results);
    if (pw_context_misses(context) != misses)
        return NULL;

    g_autoptr(PwPlan) plan = new_plan(context);
    pw_pin_errors_report(plan, chooser, results);
    gather_files(plan, chooser, results);
    if (pw_context_has_upstream(context) && !context->guiding_pins && context->config->cuda.major)
        check_unpinned_cuda(plan, chooser);
    pw_problems_sort(chooser->known->warnings);
    pw_problems_add_all(plan->problems, chooser->known->warnings, context->config->name);
    return pw_context_misses(context) != misses ? NULL : g_steal_pointer(&plan);
}
