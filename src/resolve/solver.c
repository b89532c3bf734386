#include "resolve/solver.h"

#include "base/text.h"
#include "resolve/dead_end.h"
#include "resolve/explain.h"
#include "resolve/trail.h"

/* With wants outstanding the answer is provisional, and not worth a long search. */
#define PROVISIONAL_BACKTRACKS 2000
#define MOST_PINS_NAMED 5

typedef struct {
    PwSlot *slot;
    PwMark mark;
    GPtrArray *candidates;
    unsigned regular; /* those after this many came in for dependencies that were met later */
    unsigned next;
    PwDeadEnd failures; /* of the candidates tried so far */
} Decision;

typedef struct {
    PwChooser *chooser;
    PwTrail trail;
    GPtrArray *decisions;
    unsigned checked;   /* the dependencies before this one agree with the decisions */
    PwDeadEnd dead_end; /* has levels while the search is to go back */
    bool ended;
    unsigned misses_before, backtracks;
    GHashTable *backtracks_by_pin;
    PwSolution *solution;
} Search;

static void free_decision(void *data)
{
    Decision *decision = data;
    decision->slot->level = 0;
    decision->slot->chosen = NULL;
    g_ptr_array_unref(decision->candidates);
    pw_dead_end_clear(&decision->failures);
    g_free(decision);
}

static bool is_provisional(const Search *search)
{
    return pw_context_misses(search->chooser->known->context) != search->misses_before;
}

static void end(Search *search, PwSolveStatus status)
{
    search->ended = true;
    search->solution->status = status;
}

static void end_with_fault(Search *search, const PwDependency *dependency)
{
    PwCandidates *known = search->chooser->known;
    search->solution->explanation = pw_explain_dependency(known, dependency, known->failure);
    search->solution->explanation.code = known->failure_code;
    end(search, PW_UNSOLVED_FAULT);
}

static void end_with_conflict(Search *search)
{
    const PwDeadEnd *dead_end = &search->dead_end;
    PwCandidates *known = search->chooser->known;
    const PwDependency *dependency = dead_end->dependencies->pdata[0];
    const char *kind = dependency->requirement->url ? "by a URL, which cannot be mirrored"
                                                    : "under a marker that cannot be evaluated";
    search->solution->explanation =
        dead_end->is_unmirrorable
            ? pw_explain_dependency(known, dependency,
                                    pw_candidates_text(known, "%s is required %s",
                                                       dependency->requirement->text, kind))
            : pw_explain_no_candidate(search->chooser, dead_end->dependencies);
    end(search, PW_UNSOLVED_CONFLICT);
}

static int compare_backtracks(const void *a, const void *b, void *counts)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, (*(PwDependency *const *)b)->pin)) -
           GPOINTER_TO_INT(g_hash_table_lookup(counts, (*(PwDependency *const *)a)->pin));
}

static void end_at_limit(Search *search)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_ptr_array_extend(roots, search->solution->roots, NULL, NULL);
    g_ptr_array_sort_with_data(roots, compare_backtracks, search->backtracks_by_pin);
    g_autoptr(GString) details = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(roots->len, MOST_PINS_NAMED); i++) {
        const PwPin *pin = ((const PwDependency *)roots->pdata[i])->pin;
        if (g_hash_table_contains(search->backtracks_by_pin, pin))
            g_string_append_printf(details, "\ntighten %s: %s, or constrain what it needs",
                                   pin->place, pin->requirement->text);
    }
    PwCandidates *known = search->chooser->known;
    search->solution->explanation =
        (PwExplanation){.code = PW_PROBLEM_SEARCH_LIMIT,
                        .headline = pw_candidates_text(
                            known, "the search for versions stopped at its limit of %d backtracks",
                            PW_SOLVER_MAX_BACKTRACKS),
                        .details = pw_candidates_text(known, "%s", details->str)};
    end(search, PW_UNSOLVED_FAULT);
}

static bool expand(Search *search, PwSlot *slot, PwDependency *via)
{
    const PwDependency *unmirrorable = pw_trail_expand(&search->trail, slot, via);
    if (unmirrorable) {
        pw_dead_end_blame_dependency(&search->dead_end, unmirrorable);
        pw_dead_end_keep_dependencies(&search->dead_end, (void *const *)&unmirrorable, 1, true);
        search->dead_end.is_unmirrorable = true;
    }
    return !unmirrorable;
}

static bool same_release(const PwCandidate *a, const PwCandidate *b)
{
    return pw_version_compare(a->version, b->version) == 0;
}

/* Another file of a release that has failed is worth a try only if it needs something else. */
static bool is_redundant(const Decision *decision, unsigned position)
{
    const PwCandidate *candidate = decision->candidates->pdata[position];
    const PwCandidate *previous = position ? decision->candidates->pdata[position - 1] : NULL;
    if (!previous || !same_release(previous, candidate) || !previous->file || !candidate->file)
        return false;
    return !pw_filename_is_wheel(candidate->file->name) || !previous->file->metadata ||
           !candidate->file->metadata ||
           pw_metadata_same_requirements(previous->file->metadata, candidate->file->metadata);
}

/* Prepares the whole release at `position`. While walking back through versions, also asks for as
 * many again as were tried, where that is cheap, so that the rounds grow with the logarithm. */
static bool prepare(Search *search, const Decision *decision, unsigned position)
{
    PwCandidates *known = search->chooser->known;
    const GPtrArray *candidates = decision->candidates;
    bool pending = false;
    unsigned next = position;
    for (; next < candidates->len && same_release(candidates->pdata[next], decision->slot->chosen);
         next++) {
        PwReadiness readiness = pw_candidates_prepare(known, candidates->pdata[next]);
        if (readiness == PW_FAILED)
            return false;
        pending |= readiness == PW_PENDING;
    }
    for (unsigned i = next; pending && i < MIN(next + position, candidates->len); i++) {
        const PwCandidate *candidate = candidates->pdata[i];
        PwLink *link = candidate->entry ? NULL : candidate->link;
        if (link && link->offers_metadata && !link->metadata && !link->error)
            pw_catalogue_want_metadata(known->context->catalogue, link);
    }
    return true;
}

static void go_back_to(Search *search, const Decision *decision)
{
    pw_trail_undo(&search->trail, &decision->mark);
    search->checked = decision->mark.dependencies;
}

static void give_up_on(Search *search, Decision *decision)
{
    const GPtrArray *dependencies = decision->slot->dependencies;
    search->dead_end = decision->failures;
    decision->failures = (PwDeadEnd){0};
    for (unsigned i = 0; i < dependencies->len; i++)
        pw_dead_end_blame_dependency(&search->dead_end, dependencies->pdata[i]);
    if (!search->dead_end.dependencies)
        pw_dead_end_keep_dependencies(&search->dead_end, dependencies->pdata, dependencies->len,
                                      true);
    g_ptr_array_remove_index(search->decisions, search->decisions->len - 1);
}

static void try_next_candidate(Search *search, Decision *decision)
{
    PwSlot *slot = decision->slot;
    go_back_to(search, decision);
    while (decision->next < decision->candidates->len && is_redundant(decision, decision->next))
        decision->next++;
    if (decision->next == decision->candidates->len) {
        give_up_on(search, decision);
        return;
    }
    slot->chosen = decision->candidates->pdata[decision->next];
    if (!prepare(search, decision, decision->next++)) {
        end_with_fault(search, slot->first);
        return;
    }
    for (unsigned i = 0, count = slot->dependencies->len; i < count; i++)
        if (!expand(search, slot, slot->dependencies->pdata[i]))
            return;
}

static void decide(Search *search, PwSlot *slot)
{
    g_auto(PwChoices) choices = {0};
    PwReadiness readiness = pw_chooser_choose(search->chooser, slot->dependencies, &choices);
    if (readiness == PW_FAILED) {
        end_with_fault(search, slot->first);
        return;
    }
    Decision *decision = g_new(Decision, 1);
    *decision = (Decision){.slot = slot,
                           .mark = pw_trail_mark(&search->trail),
                           .candidates = g_ptr_array_ref(choices.candidates),
                           .regular = choices.candidates->len};
    g_ptr_array_add(search->decisions, decision);
    slot->level = search->decisions->len;
    if (readiness == PW_READY)
        try_next_candidate(search, decision);
}

/* A later dependency can open up what the earlier ones ruled out: a pre-release, a yanked release
 * or another name. */
static void widen(Decision *decision, const GPtrArray *candidates)
{
    PW_FOREACH(PwCandidate, candidate, candidates)
        if ((candidate->yanked || candidate->real ||
             pw_version_is_prerelease(candidate->version)) &&
            !g_ptr_array_find(decision->candidates, candidate, NULL))
            g_ptr_array_add(decision->candidates, candidate);
}

/* `dependency` rules out the release that was chosen before it was known. */
static void handle_clash(Search *search, PwSlot *slot, const PwDependency *dependency)
{
    Decision *decision = search->decisions->pdata[slot->level - 1];
    g_auto(PwChoices) choices = {0};
    PwReadiness readiness = pw_chooser_choose(search->chooser, slot->dependencies, &choices);
    bool has_others = readiness == PW_READY && choices.candidates->len;
    if (readiness == PW_FAILED) {
        end_with_fault(search, dependency);
    } else if (has_others && !slot->postponed) {
        /* As pip does, bend this project before walking the one that caps it back for years. */
        slot->postponed = true;
        go_back_to(search, decision);
        g_ptr_array_set_size(search->decisions, (int)slot->level - 1);
    } else {
        if (has_others)
            widen(decision, choices.candidates);
        pw_dead_end_blame(&search->dead_end, slot->level);
        pw_dead_end_blame_dependency(&search->dead_end, dependency);
        pw_dead_end_keep_dependencies(&search->dead_end, slot->dependencies->pdata,
                                      slot->dependencies->len, !has_others);
    }
}

static void check_next_dependency(Search *search)
{
    PwDependency *dependency = search->trail.dependencies->pdata[search->checked++];
    PwSlot *slot = pw_trail_slot(&search->trail, dependency);
    if (!slot->chosen)
        return;
    if (pw_specifier_contains(dependency->requirement->specifier, slot->chosen->version))
        expand(search, slot, dependency);
    else
        handle_clash(search, slot, dependency);
}

static void jump_back(Search *search)
{
    unsigned level = pw_dead_end_latest_level(&search->dead_end);
    search->backtracks++;
    if (level == 0) {
        end_with_conflict(search);
    } else if (search->backtracks > PROVISIONAL_BACKTRACKS && is_provisional(search)) {
        end(search, PW_UNSOLVED_PENDING);
    } else if (search->backtracks > PW_SOLVER_MAX_BACKTRACKS) {
        end_at_limit(search);
    } else {
        g_ptr_array_set_size(search->decisions, (int)level);
        Decision *decision = search->decisions->pdata[level - 1];
        void *pin = (void *)decision->slot->first->pin;
        int count = GPOINTER_TO_INT(g_hash_table_lookup(search->backtracks_by_pin, pin));
        g_hash_table_insert(search->backtracks_by_pin, pin, GINT_TO_POINTER(count + 1));
        pw_dead_end_absorb(&decision->failures, &search->dead_end, level);
        try_next_candidate(search, decision);
    }
}

/* What widen() let in stands only if the dependency that opened it up is still there. */
static bool is_justified(Search *search, const Decision *decision)
{
    if (decision->next <= decision->regular)
        return true;
    const PwSlot *slot = decision->slot;
    g_auto(PwChoices) choices = {0};
    if (pw_chooser_choose(search->chooser, slot->dependencies, &choices) != PW_READY ||
        g_ptr_array_find(choices.candidates, slot->chosen, NULL))
        return true;
    for (unsigned level = 1; level <= search->decisions->len; level++)
        pw_dead_end_blame(&search->dead_end, level);
    pw_dead_end_keep_dependencies(&search->dead_end, slot->dependencies->pdata,
                                  slot->dependencies->len, false);
    return false;
}

static void write_picks(Search *search)
{
    PW_FOREACH(const Decision, decision, search->decisions) {
        PwPick *pick = pw_solution_add_pick(search->solution, decision->slot->chosen);
        const GPtrArray *candidates = decision->candidates;
        for (unsigned j = decision->next - 1;
             j < candidates->len && same_release(candidates->pdata[j], pick->candidate); j++)
            g_ptr_array_add(pick->release, candidates->pdata[j]);
        for (unsigned j = decision->next - 1;
             j > 0 && same_release(candidates->pdata[j - 1], pick->candidate); j--)
            g_ptr_array_add(pick->release, candidates->pdata[j - 1]);
        PW_FOREACH(const PwDependency, dependency, decision->slot->dependencies)
            pick->any_version &= !*pw_specifier_text(dependency->requirement->specifier);
    }
    PW_FOREACH(PwDependency, dependency, search->trail.dependencies)
        if (dependency->via)
            g_ptr_array_add(pw_solution_pick(search->solution, dependency->via)->dependencies,
                            pw_dependency_ref(dependency));
}

static void conclude(Search *search)
{
    for (unsigned i = 0; i < search->decisions->len; i++)
        if (!is_justified(search, search->decisions->pdata[i]))
            return;
    if (!is_provisional(search))
        write_picks(search);
    end(search, PW_SOLVED);
}

static void take_step(Search *search)
{
    if (search->dead_end.levels) {
        jump_back(search);
    } else if (search->checked < search->trail.dependencies->len) {
        check_next_dependency(search);
    } else {
        PwSlot *slot = pw_trail_next(&search->trail);
        if (slot)
            decide(search, slot);
        else
            conclude(search);
    }
}

PwSolution *pw_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints)
{
    Search search = {.chooser = chooser,
                     .decisions = g_ptr_array_new_with_free_func(free_decision),
                     .misses_before = pw_context_misses(chooser->known->context),
                     .backtracks_by_pin = g_hash_table_new(NULL, NULL),
                     .solution = pw_solution_new()};
    search.solution->toolkit = chooser->toolkit;
    pw_trail_init(&search.trail, chooser, constraints);
    for (unsigned i = 0; i < pins->len; i++) {
        PwDependency *root = pw_dependency_for_pin(pins->pdata[i], false);
        g_ptr_array_add(search.solution->roots, pw_dependency_ref(root));
        pw_trail_add(&search.trail, root);
    }
    while (!search.ended)
        take_step(&search);
    if (search.solution->status == PW_SOLVED && is_provisional(&search))
        search.solution->status = PW_UNSOLVED_PENDING;

    g_ptr_array_unref(search.decisions);
    g_hash_table_unref(search.backtracks_by_pin);
    pw_dead_end_clear(&search.dead_end);
    pw_trail_clear(&search.trail);
    return search.solution;
}
