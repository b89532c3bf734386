#include "resolve/sure_installs.h"

#include "base/groups.h"
#include "model/naming.h"
#include "resolve/solver.h"

/* For fewer, a search together saves too little. */
#define FEWEST_TOGETHER 8

typedef struct {
    PwChooser *chooser;
    GHashTable *no_constraints;
    GHashTable *sure;
} Trial;

static bool has_unlike_sibling(const PwIndex *index, PwFile *file)
{
    const PwEntryArray *entries = pw_index_project(index, file->name->project);
    unsigned start = 0;
    if (!pw_entry_array_locate(entries, file->name, &start))
        return true;
    start = pw_entry_array_release_start(entries, file->name, start);
    for (unsigned i = start, end = pw_entry_array_release_end(entries, start); i < end; i++)
        if (!pw_metadata_same_requirements(entries->pdata[i]->file->metadata, file->metadata))
            return true;
    return false;
}

/* Whether the dependency may get this file only because something else asked for it. */
static bool needs_another_pin(const PwResolveContext *context, const PwDependency *dependency,
                              const PwPick *pick)
{
    const PwCandidate *candidate = pick->candidate;
    return candidate->yanked || pw_naming_is_placeholder(candidate->file->name) ||
           (pw_version_is_prerelease(candidate->version) &&
            !pw_specifier_names_prerelease(dependency->requirement->specifier)) ||
           (pick->is_pinned_exactly && has_unlike_sibling(context->published, candidate->file));
}

/* The wheels that need, at any depth, what they might not get by themselves are not sure. */
static void drop_dependents_from_sure(Trial *trial, const PwSolution *solution)
{
    g_autoptr(GHashTable) dependents = pw_groups_new();
    g_autoptr(GPtrArray) doubted = g_ptr_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        PW_FOREACH(const PwDependency, dependency, pick->dependencies) {
            pw_groups_add(dependents, dependency->requirement->project, pick->candidate->project);
            if (needs_another_pin(trial->chooser->known->context, dependency,
                                  pw_solution_pick(solution, dependency)))
                g_ptr_array_add(doubted, (char *)pick->candidate->project);
        }
    g_autoptr(GHashTable) projects = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(char, project, doubted)
        if (g_hash_table_add(projects, project))
            PW_FOREACH(char, dependent, (GPtrArray *)g_hash_table_lookup(dependents, project))
                g_ptr_array_add(doubted, dependent);
    PW_FOREACH(const PwDependency, root, solution->roots)
        if (g_hash_table_contains(projects, root->requirement->project))
            g_hash_table_remove(trial->sure, root->pin);
}

/* Halves the pins for as long as they fail together. */
static void try_together(Trial *trial, const GPtrArray *pins, unsigned start, unsigned end)
{
    g_autoptr(GPtrArray) part = g_ptr_array_sized_new(end - start);
    for (unsigned i = start; i < end; i++)
        g_ptr_array_add(part, g_ptr_array_index(pins, i));
    if (part->len < FEWEST_TOGETHER) {
        PW_FOREACH(PwPin, pin, part)
            g_hash_table_remove(trial->sure, pin);
        return;
    }
    g_autoptr(PwSolution) solution = pw_solve(trial->chooser, part, trial->no_constraints);
    if (solution->status == PW_SOLVED) {
        drop_dependents_from_sure(trial, solution);
    } else {
        try_together(trial, pins, start, (start + end) / 2);
        try_together(trial, pins, (start + end) / 2, end);
    }
}

/* The last pins of all projects go together, then those before: they tend to be of an age. */
static void try_target(Trial *trial, const GPtrArray *pins)
{
    PwTargetEval *eval = trial->chooser->eval;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = pins->len; i-- > 0;) {
        PwPin *pin = g_ptr_array_index(pins, i);
        if (!pw_target_eval_runs(eval, pin->only))
            continue;
        unsigned layer = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pin->requirement->project));
        g_hash_table_insert(counts, pin->requirement->project, GUINT_TO_POINTER(layer + 1));
        if (layer == layers->len)
            g_ptr_array_add(layers, g_ptr_array_new());
        g_ptr_array_add(g_ptr_array_index(layers, layer), pin);
    }
    PW_FOREACH(const GPtrArray, layer, layers)
        try_together(trial, layer, 0, layer->len);
}

GHashTable *pw_sure_installs(const PwResolveContext *context, const GPtrArray *pins)
{
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, NULL);
    g_autoptr(GHashTable) no_constraints = pw_groups_new();
    Trial trial = {chooser, no_constraints, g_hash_table_new(NULL, NULL)};
    PW_FOREACH(PwPin, pin, pins)
        g_hash_table_add(trial.sure, pin);
    PW_FOREACH_TARGET_GROUP(chooser->eval, pw_targets_all(context->config->targets),
                            PW_LATEST_PATCH)
        try_target(&trial, pins);
    return trial.sure;
}
