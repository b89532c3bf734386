#include "resolve/draft.h"

#include "base/groups.h"
#include "resolve/solver.h"
#include "resolve/toolkit.h"

/* One pin on the target in hand. */
typedef struct {
    PwPinDraft *draft;
    const PwSolution *alone; /* NULL until it is solved by itself */
    bool is_sound;           /* it installs together with some others, and so by itself too */
    bool is_met;
} Entry;

typedef struct {
    PwListDraft *draft;
    PwChooser *chooser;
    const PwPin *toolkit;
    GHashTable *followed; /* PwFile whose own requirements have had a search */
} Pass;

static void clear_pin(void *data)
{
    g_array_unref(((PwPinDraft *)data)->takes);
    g_array_unref(((PwPinDraft *)data)->setbacks);
}

static GHashTable *group_by_project(const GPtrArray *pins)
{
    GHashTable *groups = pw_groups_new();
    for (unsigned i = 0; i < pins->len; i++)
        pw_groups_add(groups, ((PwPin *)pins->pdata[i])->requirement->project, pins->pdata[i]);
    return groups;
}

PwListDraft *pw_draft_new(const PwPinList *list)
{
    PwListDraft *draft = g_new(PwListDraft, 1);
    *draft =
        (PwListDraft){.list = list,
                      .pins = g_array_sized_new(false, false, sizeof(PwPinDraft), list->pins->len),
                      .setbacks = g_array_new(false, false, sizeof(PwSetback)),
                      .solutions = g_ptr_array_new_with_free_func((GDestroyNotify)pw_solution_free),
                      .file_pins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free),
                      .constraints = group_by_project(list->constraints),
                      .left_out = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(draft->pins, clear_pin);
    for (unsigned i = 0; i < list->pins->len; i++) {
        PwPinDraft pin = {.pin = list->pins->pdata[i],
                          .takes = g_array_new(false, false, sizeof(PwTake)),
                          .setbacks = g_array_new(false, false, sizeof(PwSetback))};
        g_array_append_val(draft->pins, pin);
    }
    return draft;
}

void pw_draft_free(PwListDraft *draft)
{
    g_array_unref(draft->pins);
    g_array_unref(draft->setbacks);
    g_ptr_array_unref(draft->solutions);
    g_ptr_array_unref(draft->file_pins);
    g_hash_table_unref(draft->constraints);
    g_hash_table_unref(draft->left_out);
    g_free(draft);
}

void pw_setbacks_add(GArray *setbacks, PwExplanation explanation, bool is_fault,
                     PwTargetSet targets)
{
    for (unsigned i = 0; i < setbacks->len; i++) {
        PwSetback *known = &g_array_index(setbacks, PwSetback, i);
        if (known->explanation.headline == explanation.headline &&
            known->explanation.details == explanation.details) {
            known->targets |= targets;
            return;
        }
    }
    PwSetback setback = {explanation, is_fault, targets};
    g_array_append_val(setbacks, setback);
}

static const PwPin *find_toolkit_pin(const GPtrArray *pins, const PwPin *otherwise)
{
    for (unsigned i = 0; i < pins->len; i++)
        if (g_str_equal(((const PwPin *)pins->pdata[i])->requirement->project, PW_TOOLKIT_PROJECT))
            return pins->pdata[i];
    return otherwise;
}

/* `also` is one more pin, or NULL. */
static const PwSolution *solve(Pass *pass, const GPtrArray *entries, const PwPin *also)
{
    g_autoptr(GPtrArray) pins = g_ptr_array_sized_new(entries->len + 1);
    for (unsigned i = 0; i < entries->len; i++)
        g_ptr_array_add(pins, (void *)((const Entry *)entries->pdata[i])->draft->pin);
    if (also)
        g_ptr_array_add(pins, (void *)also);
    pass->chooser->toolkit = find_toolkit_pin(pins, pass->toolkit);
    PwSolution *solution = pw_solve(pass->chooser, pins, pass->draft->constraints);
    g_ptr_array_add(pass->draft->solutions, solution);
    return solution;
}

static GPtrArray *array_of(Entry *entry)
{
    GPtrArray *entries = g_ptr_array_new();
    g_ptr_array_add(entries, entry);
    return entries;
}

static const PwSolution *solve_alone(Pass *pass, Entry *entry)
{
    if (!entry->alone) {
        g_autoptr(GPtrArray) entries = array_of(entry);
        entry->alone = solve(pass, entries, NULL);
    }
    return entry->alone;
}

static void take(Pass *pass, const GPtrArray *entries, const PwSolution *solution);

/* Two files of one release can need different things, and an installer may pick either. */
static void follow_sibling(Pass *pass, const GPtrArray *entries, PwFile *file)
{
    PwPin *pin = pw_pin_for_file(file, NULL);
    g_ptr_array_add(pass->draft->file_pins, pin);
    const PwSolution *solution = solve(pass, entries, pin);
    if (solution->verdict == PW_SOLVED) {
        take(pass, entries, solution);
    } else if (solution->verdict != PW_UNSOLVED_PENDING) {
        PwShelf *shelf = pass->chooser->shelf;
        g_hash_table_add(pass->draft->left_out, file);
        pw_shelf_warn(shelf, pw_shelf_text(shelf,
                                           "%s is left out: it needs other things than the rest of "
                                           "its release, and they cannot be had\n%s%s",
                                           file->name->text, solution->explanation.headline,
                                           solution->explanation.ends_in_targets ? " it" : ""));
    }
}

static void take(Pass *pass, const GPtrArray *entries, const PwSolution *solution)
{
    for (unsigned i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        PwTake one = {solution, solution->roots->pdata[i]};
        g_array_append_val(entry->draft->takes, one);
        entry->is_met = true;
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        for (unsigned i = 1; i < pick->release->len; i++) {
            PwFile *file = ((PwCandidate *)pick->release->pdata[i])->file;
            if ((pw_file_is_wheel(file) || file->metadata->is_static) &&
                !pw_metadata_same_requirements(file->metadata, pick->candidate->file->metadata) &&
                g_hash_table_add(pass->followed, file))
                follow_sibling(pass, entries, file);
        }
}

static void take_alone(Pass *pass, Entry *entry)
{
    g_autoptr(GPtrArray) entries = array_of(entry);
    g_hash_table_remove_all(pass->followed);
    if (solve_alone(pass, entry)->verdict == PW_SOLVED)
        take(pass, entries, entry->alone);
}

static bool has_yanked_pick(const PwSolution *solution)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, solution->picks);
    for (const PwPick *pick; g_hash_table_iter_next(&iter, NULL, (void **)&pick);)
        if (pick->candidate->yanked)
            return true;
    return false;
}

static bool reaches_yanked(const PwSolution *solution, const PwNeed *root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) needs = pw_solution_reach(solution, root, seen);
    for (unsigned i = 0; i < needs->len; i++)
        if (pw_solution_pick(solution, needs->pdata[i])->candidate->yanked)
            return true;
    return false;
}

static const PwSolution *take_together(Pass *pass, const GPtrArray *entries)
{
    const PwSolution *solution = solve(pass, entries, NULL);
    if (entries->len == 1)
        ((Entry *)entries->pdata[0])->alone = solution;
    if (solution->verdict != PW_SOLVED)
        return solution;
    take(pass, entries, solution);
    /* One pin can admit a yanked release that another, installed by itself, would be refused. */
    bool has_yanked = entries->len > 1 && has_yanked_pick(solution);
    for (unsigned i = 0; has_yanked && i < entries->len; i++)
        if (reaches_yanked(solution, solution->roots->pdata[i]))
            take_alone(pass, entries->pdata[i]);
    return solution;
}

static bool is_settled(const PwSolution *solution)
{
    return solution->verdict == PW_SOLVED || solution->verdict == PW_UNSOLVED_PENDING;
}

static GPtrArray *those_pinned_once(const Pass *pass, const GPtrArray *entries)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) repeated = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < entries->len; i++) {
        const PwRequirement *requirement = ((Entry *)entries->pdata[i])->draft->pin->requirement;
        g_autofree char *family = pw_chooser_family(pass->chooser, requirement->project);
        Entry *first = g_hash_table_lookup(firsts, family);
        if (first) {
            g_hash_table_add(repeated, first);
            g_hash_table_add(repeated, entries->pdata[i]);
        } else {
            g_hash_table_insert(firsts, g_steal_pointer(&family), entries->pdata[i]);
        }
    }
    GPtrArray *once = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++)
        if (!g_hash_table_contains(repeated, entries->pdata[i]))
            g_ptr_array_add(once, entries->pdata[i]);
    return once;
}

/* Halves `entries` until the parts install, so that one bad pin in a long lock file does not cost
 * a search for each of the others. False while the catalogue has wants. */
static bool find_sound(Pass *pass, void **entries, unsigned count, bool is_known_to_fail)
{
    if (count < 2)
        return true;
    g_autoptr(GPtrArray) part = g_ptr_array_sized_new(count);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(part, entries[i]);
    const PwSolution *solution = is_known_to_fail ? NULL : solve(pass, part, NULL);
    if (solution && is_settled(solution) && !has_yanked_pick(solution)) {
        for (unsigned i = 0; i < count; i++)
            ((Entry *)entries[i])->is_sound = true;
        return solution->verdict == PW_SOLVED;
    }
    bool is_final = find_sound(pass, entries, count / 2, false);
    return find_sound(pass, entries + count / 2, count - count / 2, false) && is_final;
}

/* Those that install by themselves; NULL while the catalogue has wants. */
static GPtrArray *those_that_install(Pass *pass, const GPtrArray *entries)
{
    g_autoptr(GPtrArray) once = those_pinned_once(pass, entries);
    bool is_final = find_sound(pass, once->pdata, once->len, once->len == entries->len);
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        PwVerdict verdict = entry->is_sound ? PW_SOLVED : solve_alone(pass, entry)->verdict;
        is_final = is_final && verdict != PW_UNSOLVED_PENDING;
        if (verdict == PW_SOLVED)
            g_ptr_array_add(sound, entry);
    }
    return is_final ? g_steal_pointer(&sound) : NULL;
}

/* Tries all the pins together; then those that install at all; then those whose project is pinned
 * once. What is left goes by itself. Returns the conflict that split them, or NULL. */
static const PwSolution *solve_entries(Pass *pass, const GPtrArray *entries)
{
    const PwSolution *joint = take_together(pass, entries);
    if (is_settled(joint))
        return NULL;
    g_autoptr(GPtrArray) sound = those_that_install(pass, entries);
    if (!sound)
        return NULL;
    if (sound->len < entries->len)
        joint = take_together(pass, sound);
    g_autoptr(GPtrArray) once = is_settled(joint) ? NULL : those_pinned_once(pass, sound);
    if (once && once->len < sound->len)
        joint = take_together(pass, once);
    for (unsigned i = 0; i < sound->len && joint->verdict != PW_UNSOLVED_PENDING; i++)
        if (!((Entry *)sound->pdata[i])->is_met)
            take_alone(pass, sound->pdata[i]);
    return is_settled(joint) ? NULL : joint;
}

static bool applies(PwChooser *chooser, PwPinDraft *draft)
{
    const PwPin *pin = draft->pin;
    if (pin->only)
        return pw_lens_tags_fit(chooser->lens, pin->only) &&
               !pw_lens_python_misfit(chooser->lens, pin->only);
    PwMarkerResult result = pw_lens_marker(chooser->lens, pin->requirement->marker, "");
    if (result == PW_MARKER_UNDEFINED) {
        PwExplanation explanation = {
            .headline = pw_shelf_text(chooser->shelf, "the marker cannot be evaluated: %s",
                                      pw_marker_text(pin->requirement->marker)),
            .details = pw_shelf_text(chooser->shelf, "\n~= and === compare only versions")};
        pw_setbacks_add(draft->setbacks, explanation, true, 0);
    }
    return result == PW_MARKER_TRUE;
}

static void record(const Entry *entry, PwTargetSet targets)
{
    PwPinDraft *draft = entry->draft;
    const PwSolution *alone = entry->alone;
    draft->wanted |= targets;
    draft->met |= entry->is_met ? targets : 0;
    draft->lacking = entry->is_met ? draft->lacking & ~targets : draft->lacking | targets;
    if (!entry->is_met && alone && !is_settled(alone))
        pw_setbacks_add(draft->setbacks, alone->explanation, alone->verdict == PW_UNSOLVED_FAULT,
                        targets);
}

void pw_draft_solve(PwListDraft *draft, PwChooser *chooser)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < draft->pins->len; i++) {
        Entry entry = {.draft = &g_array_index(draft->pins, PwPinDraft, i)};
        if (applies(chooser, entry.draft))
            g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
    }
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    const PwPin *toolkit = find_toolkit_pin(draft->list->constraints, chooser->index_toolkit);
    Pass pass = {draft, chooser, find_toolkit_pin(draft->list->pins, toolkit), followed};
    chooser->prereleases = draft->list->prereleases;
    const PwSolution *conflict = solve_entries(&pass, entries);

    for (unsigned i = 0; i < entries->len; i++)
        record(entries->pdata[i], chooser->lens->alike);
    if (conflict)
        pw_setbacks_add(draft->setbacks, conflict->explanation,
                        conflict->verdict == PW_UNSOLVED_FAULT, chooser->lens->alike);
}
