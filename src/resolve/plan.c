#include "resolve/plan.h"

#include "base/text.h"
#include "resolve/remarks.h"
#include "resolve/verdicts.h"

typedef struct {
    PwPlan *plan;
    PwChooser *chooser;
    GHashTable *seen_needs;
    GHashTable *seen_texts; /* of releases and of reasons */
} Harvest;

static void clear_outcome(void *data)
{
    PwOutcome *outcome = data;
    g_free(outcome->setback);
    g_clear_pointer(&outcome->newest, pw_file_unref);
}

static PwPlan *new_plan(const PwScope *scope)
{
    PwPlan *plan = g_new(PwPlan, 1);
    *plan = (PwPlan){.files = pw_index_new(scope->config->name),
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
    g_array_unref(plan->outcomes);
    g_ptr_array_unref(plan->problems);
    g_ptr_array_unref(plan->renames);
    g_ptr_array_unref(plan->reasons);
    g_free(plan);
}

static void solve_every_target(PwChooser *chooser, const GPtrArray *drafts)
{
    PwLens *lens = chooser->lens;
    for (unsigned patch = 0; patch < PW_PATCH_LIMIT; patch++)
        for (unsigned i = 0; i < drafts->len && lens->changes_at[patch]; i++)
            for (PwTargetSet left = lens->changes_at[patch]; left; left &= ~lens->alike) {
                pw_lens_focus(lens, left, patch);
                pw_draft_solve(drafts->pdata[i], chooser);
            }
}

static void note_reason(Harvest *harvest, const PwNeed *need, const PwCandidate *chosen)
{
    const PwCandidate *parent = need->parent;
    PwReason reason = {.project = (char *)chosen->project,
                       .version = (char *)pw_version_text(chosen->version),
                       .requirement = need->requirement->text,
                       .place = parent ? NULL : need->pin->place,
                       .parent_project = parent ? (char *)parent->project : NULL,
                       .parent_version = parent ? (char *)pw_version_text(parent->version) : NULL};
    char *key =
        g_strjoin(" ", reason.version, reason.requirement,
                  parent ? reason.parent_project : reason.place, reason.parent_version, NULL);
    if (g_hash_table_add(harvest->seen_texts, key))
        pw_reasons_add(harvest->plan->reasons, &reason);
}

static void gather_need(Harvest *harvest, const PwListDraft *draft, const PwSolution *solution,
                        const PwNeed *need)
{
    const PwPick *pick = pw_solution_pick(solution, need);
    const PwCandidate *chosen = pick->candidate;
    bool is_news = false;
    for (unsigned i = 0; i < pick->release->len; i++) {
        const PwFile *file = ((const PwCandidate *)pick->release->pdata[i])->file;
        if (!pw_index_find(harvest->plan->files, file->name) &&
            (i == 0 || !g_hash_table_contains(draft->left_out, file))) {
            pw_index_put(harvest->plan->files, file);
            is_news = true;
        }
    }
    note_reason(harvest, need, chosen);
    const PwScope *scope = harvest->chooser->shelf->scope;
    if (is_news && (scope->catalogue || scope->guides))
        pw_remark_on_release(harvest->chooser, solution, need);
    if (is_news && chosen->real)
        pw_renames_add(harvest->plan->renames, chosen->project, chosen->real->project,
                       pw_version_text(chosen->version), chosen->rename_reason);
}

static void gather_pin(Harvest *harvest, const PwListDraft *draft, const PwPinDraft *pin,
                       PwOutcome *outcome)
{
    const PwFile *newest = NULL;
    for (unsigned i = 0; i < pin->takes->len; i++) {
        const PwTake *take = &g_array_index(pin->takes, PwTake, i);
        g_autoptr(GPtrArray) needs =
            pw_solution_reach(take->solution, take->root, harvest->seen_needs);
        for (unsigned j = 0; j < needs->len; j++)
            gather_need(harvest, draft, take->solution, needs->pdata[j]);
        pw_remark_on_extras(harvest->chooser, take->solution, take->root);
        const PwFile *file = pw_solution_pick(take->solution, take->root)->candidate->file;
        newest = !newest || pw_file_compare(file, newest) > 0 ? file : newest;
    }
    outcome->newest = newest ? pw_file_ref(newest) : NULL;
}

static void gather_files(PwPlan *plan, PwChooser *chooser, const GPtrArray *drafts)
{
    g_autoptr(GHashTable) needs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Harvest harvest = {plan, chooser, needs, texts};
    unsigned position = 0;
    for (unsigned i = 0; i < drafts->len; i++) {
        const PwListDraft *draft = drafts->pdata[i];
        for (unsigned j = 0; j < draft->pins->len; j++) {
            PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, position++);
            if (!outcome->failed)
                gather_pin(&harvest, draft, &g_array_index(draft->pins, PwPinDraft, j), outcome);
        }
    }
}

/* A wheel of another CUDA harms installs for as long as it is published, pinned or not. */
static void check_unpinned_cuda(PwPlan *plan, PwChooser *chooser)
{
    const PwScope *scope = chooser->shelf->scope;
    g_autoptr(GPtrArray) files = pw_index_files(scope->published);
    for (unsigned i = 0; i < files->len; i = pw_file_array_release_end(files, i)) {
        const PwFile *file = files->pdata[i];
        const char *foreign = pw_index_find_release(plan->files, file)
                                  ? NULL
                                  : pw_remark_foreign_cuda(chooser, chooser->index_toolkit, file);
        if (foreign)
            pw_problems_add(
                plan->problems, scope->mixed_cuda_fails ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING,
                scope->config->name, "%s\nto take it out: pinwheel remove %s %s==%s", foreign,
                scope->config->name, file->name->project, pw_version_text(file->name->version));
    }
}

PwPlan *pw_plan_make(const PwScope *scope, const GPtrArray *lists)
{
    g_autoptr(PwChooser) chooser = pw_chooser_new(scope, scope->guides ? scope->guides : lists);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func((GDestroyNotify)pw_draft_free);
    for (unsigned i = 0; i < lists->len; i++)
        g_ptr_array_add(drafts, pw_draft_new(lists->pdata[i]));
    unsigned misses = pw_scope_misses(scope);
    solve_every_target(chooser, drafts);
    if (pw_scope_misses(scope) != misses)
        return NULL;

    g_autoptr(PwPlan) plan = new_plan(scope);
    pw_verdicts_give(plan, chooser, drafts);
    gather_files(plan, chooser, drafts);
    if (scope->catalogue && !scope->guides && scope->config->cuda.major)
        check_unpinned_cuda(plan, chooser);
    g_autoptr(GPtrArray) warnings = pw_text_sorted_keys(chooser->shelf->warnings);
    for (unsigned i = 0; i < warnings->len; i++)
        pw_problems_add(plan->problems, PW_SEVERITY_WARNING, scope->config->name, "%s",
                        (const char *)warnings->pdata[i]);
    return pw_scope_misses(scope) != misses ? NULL : g_steal_pointer(&plan);
}
