#include "resolve/lock.h"

#include "base/text.h"
#include "resolve/solver.h"

typedef struct {
    PwChooser *chooser;
    GHashTable *constraints;
    GHashTable *left_out; /* the texts of requirements */
} Locking;

/* They go first, since with them the version that the pins choose depends on the target. */
static void add_marked_pins(GPtrArray *pins, const PwPlan *pinned)
{
    PW_FOREACH_VALUE(const PwOutcome, outcome, pinned->outcomes)
        if (!outcome->failed && outcome->pin->requirement->marker)
            g_ptr_array_add(pins, pw_pin_new(outcome->pin->requirement, outcome->pin->place));
}

/* One with no version for each project. */
static void add_pins(GPtrArray *pins, const PwIndex *index, const PwIndex *pinned, bool are_pinned)
{
    g_autoptr(GHashTable) earlier = pw_pins_by_project(pins);
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    PW_FOREACH(char, project, projects) {
        const PwEntryArray *chosen = pw_index_project(pinned, project);
        if ((chosen != NULL) != are_pinned)
            continue;
        /* Only an exact version gets a yanked release or a pre-release, if the pins chose one. */
        PwEntry *newest = chosen ? chosen->pdata[chosen->len - 1] : NULL;
        bool is_exact =
            newest && !g_hash_table_contains(earlier, project) &&
            (pw_entry_yanked(newest) || pw_version_is_prerelease(newest->name->version));
        g_autofree char *text = g_strjoin(
            "==", project, is_exact ? pw_version_text(newest->name->version) : NULL, NULL);
        g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, NULL);
        g_ptr_array_add(pins, pw_pin_new(requirement, text));
    }
}

static bool installs_alone(Locking *locking, const PwPin *pin)
{
    g_autoptr(PwSolution) solution = pw_solve_alone(locking->chooser, pin);
    return solution->status == PW_SOLVED;
}

/* Adds to `taken` those of pins[start, end) that go with it, halving the range where they clash. */
static void take_compatible(Locking *locking, GPtrArray *taken, const GPtrArray *pins,
                            unsigned start, unsigned end)
{
    unsigned before = taken->len;
    for (unsigned i = start; i < end; i++)
        g_ptr_array_add(taken, pins->pdata[i]);
    g_autoptr(PwSolution) solution = pw_solve(locking->chooser, taken, locking->constraints);
    if (solution->status == PW_SOLVED)
        return;
    g_ptr_array_set_size(taken, (int)before);
    if (end - start == 1) {
        if (installs_alone(locking, pins->pdata[start]))
            g_hash_table_add(locking->left_out, ((PwPin *)pins->pdata[start])->requirement->text);
        return;
    }
    take_compatible(locking, taken, pins, start, (start + end) / 2);
    take_compatible(locking, taken, pins, (start + end) / 2, end);
}

static void lock_target(Locking *locking, const GPtrArray *all, GArray *locked)
{
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    PW_FOREACH(PwPin, pin, all)
        if (pw_target_eval_marker(locking->chooser->eval, pin->requirement->marker, "") ==
            PW_MARKER_TRUE)
            g_ptr_array_add(pins, pin);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    take_compatible(locking, taken, pins, 0, pins->len);
    g_autoptr(PwSolution) solution = pw_solve(locking->chooser, taken, locking->constraints);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);) {
        PwLocked one = {pick->candidate->entry, locking->chooser->eval->alike};
        g_array_append_val(locked, one);
    }
}

static int compare_locked(const void *a, const void *b)
{
    return pw_filename_compare(((const PwLocked *)a)->entry->name,
                               ((const PwLocked *)b)->entry->name);
}

static void merge_releases(GArray *locked)
{
    g_array_sort(locked, compare_locked);
    PwLocked *all = (PwLocked *)locked->data;
    unsigned count = 0;
    for (unsigned i = 0; i < locked->len; i++)
        if (count && pw_filename_same_release(all[count - 1].entry->name, all[i].entry->name))
            all[count - 1].targets = pw_target_set_union(all[count - 1].targets, all[i].targets);
        else
            all[count++] = all[i];
    g_array_set_size(locked, count);
}

static GArray *lock(const PwResolveContext *context, const PwPinList *list, PwProblems *problems)
{
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, NULL);
    g_autoptr(GHashTable) constraints = pw_pins_by_project(list->constraints);
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_str_hash, g_str_equal);
    Locking locking = {chooser, constraints, left_out};
    chooser->prereleases = list->prereleases;

    GArray *locked = g_array_new(false, false, sizeof(PwLocked));
    PW_FOREACH_TARGET_GROUP(chooser->eval, pw_targets_all(context->config->targets),
                            PW_LATEST_PATCH)
        lock_target(&locking, list->pins, locked);
    merge_releases(locked);
    g_autoptr(GPtrArray) names = pw_text_sorted_keys(left_out);
    g_autofree char *text = pw_text_list(names, G_MAXUINT);
    if (names->len)
        pw_problems_add(problems, PW_PROBLEM_LEFT_OUT_OF_LOCK, context->config->name, NULL,
                        "left out, since they do not install together with the rest: %s", text);
    return locked;
}

GArray *pw_lock_index(const PwIndexConfig *config, const PwIndex *index, const PwPlan *pinned,
                      PwProblems *problems)
{
    PwResolveContext context = {PW_RESOLVE_AS_PIP, config, index, .preferred = pinned->files};
    g_autoptr(PwPinList) list = pw_pin_list_new(index->name);
    add_marked_pins(list->pins, pinned);
    add_pins(list->pins, index, pinned->files, true);
    add_pins(list->pins, index, pinned->files, false);
    return lock(&context, list, problems);
}

GArray *pw_lock_list(const PwIndexConfig *config, const PwIndex *index, const PwPinList *list,
                     PwProblems *problems)
{
    return lock(&(PwResolveContext){PW_RESOLVE_AS_PIP, config, .published = index}, list, problems);
}
