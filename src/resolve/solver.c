#include "resolve/solver.h"

#include "base/groups.h"
#include "resolve/cooldown.h"
#include "resolve/derivation.h"
#include "resolve/exact_pins.h"
#include "resolve/explain.h"
#include "resolve/lookahead.h"
#include "resolve/prefetch.h"
#include "resolve/ranking.h"
#include "resolve/trail.h"

/* With wants outstanding the answer is provisional, and not worth a long search. */
#define PROVISIONAL_STEPS (PW_SOLVER_MAX_STEPS / 10)
#define FAILURES_BEFORE_SWAP 5
#define MOST_PINS_NAMED 5

typedef struct {
    PwChooser *chooser;
    PwInstaller installer;
    PwFacts facts;
    PwTrail trail;
    unsigned misses_before;
    GHashTable *failures_by_pin;
    bool ended;
    PwSolution *solution;
} Search;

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
    if (known->failure_code == PW_PROBLEM_SHADOWED)
        search->solution->explanation.subject = known->shadowed;
    end(search, PW_UNSOLVED_FAULT);
}

static int compare_failures(const void *a, const void *b, void *counts)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, (*(PwDependency *const *)b)->pin)) -
           GPOINTER_TO_INT(g_hash_table_lookup(counts, (*(PwDependency *const *)a)->pin));
}

static void end_at_limit(Search *search)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_ptr_array_extend(roots, search->solution->roots, NULL, NULL);
    g_ptr_array_sort_with_data(roots, compare_failures, search->failures_by_pin);
    g_ptr_array_set_size(roots, (int)MIN(roots->len, MOST_PINS_NAMED));
    g_autoptr(GString) details = g_string_new(NULL);
    PW_FOREACH(const PwDependency, root, roots)
        if (g_hash_table_contains(search->failures_by_pin, root->pin))
            g_string_append_printf(details, "\ntighten %s: %s, or constrain what it needs",
                                   root->pin->place, root->requirement->text);
    PwCandidates *known = search->chooser->known;
    search->solution->explanation = (PwExplanation){
        .code = PW_PROBLEM_SEARCH_LIMIT,
        .headline = pw_candidates_text(
            known, "the search for versions stopped at its limit of %d million steps",
            PW_SOLVER_MAX_STEPS / 1000000),
        .details = pw_candidates_text(known, "%s", details->str)};
    end(search, PW_UNSOLVED_FAULT);
}

/* False if decisions were undone, or the search has ended. */
static bool propagate(Search *search)
{
    PwPubGrub *pubgrub = search->facts.pubgrub;
    unsigned level = pw_pubgrub_level(pubgrub);
    PwPubGrubState state = pw_pubgrub_propagate(
        pubgrub, is_provisional(search) ? PROVISIONAL_STEPS : PW_SOLVER_MAX_STEPS);
    pw_trail_undo(&search->trail, pw_pubgrub_level(pubgrub));
    if (state != PW_PUBGRUB_CONSISTENT && is_provisional(search)) {
        end(search, PW_UNSOLVED_PENDING);
    } else if (state == PW_PUBGRUB_OUT_OF_STEPS) {
        end_at_limit(search);
    } else if (state == PW_PUBGRUB_UNSOLVABLE) {
        g_autoptr(GPtrArray) proof = pw_pubgrub_proof(pubgrub);
        search->solution->explanation = pw_derivation_explain(search->chooser, proof);
        search->solution->conflicting = pw_derivation_pins(proof);
        end(search, PW_UNSOLVED_CONFLICT);
    }
    return !search->ended && pw_pubgrub_level(pubgrub) == level;
}

static void go_back_before(Search *search, unsigned level)
{
    pw_pubgrub_backtrack(search->facts.pubgrub, level - 1);
    pw_trail_undo(&search->trail, level - 1);
}

/* The values that meet every dependency in force. `narrowest` gets the last that narrowed them. */
static PwValueSet *matching_values(const PwSlot *slot, const PwFact **narrowest)
{
    PwValueSet *values = pw_value_set_range(PW_ABSENT, PW_NO_END);
    PW_FOREACH(const PwFact, fact, slot->facts) {
        if (fact->dependency->is_constraint || !pw_value_set_is_subset(values, fact->values))
            pw_value_set_replace(&values, pw_value_set_intersection(values, fact->values));
        else if (*narrowest)
            continue;
        *narrowest = fact->dependency->is_constraint ? NULL : fact;
    }
    return values;
}

/* As in uv, a project whose versions keep failing goes first from now on, and the decision that
 * they fail over goes last. Otherwise we try every old release of this project before one older
 * release of that one. */
static bool swaps_with_culprit(Search *search, PwSlot *slot)
{
    unsigned value = slot->last_tried;
    const PwVariable *variable = slot->project->variable;
    if (value == PW_ABSENT || pw_value_set_contains(pw_pubgrub_allowed(variable), value))
        return false;
    slot->last_tried = PW_ABSENT;
    void *pin = (void *)slot->first->pin;
    int count = GPOINTER_TO_INT(g_hash_table_lookup(search->failures_by_pin, pin));
    g_hash_table_insert(search->failures_by_pin, pin, GINT_TO_POINTER(count + 1));

    if (slot->late_since || ++slot->failures % FAILURES_BEFORE_SWAP != 0)
        return false;
    pw_trail_move(&search->trail, slot, PW_TURN_EARLY);
    unsigned level = pw_pubgrub_level_to_blame(variable, value);
    PwSlot *culprit = level ? pw_trail_decided_at(&search->trail, level) : NULL;
    if (!culprit || culprit->late_since)
        return false;
    pw_trail_move(&search->trail, culprit, PW_TURN_LATE);
    go_back_before(search, level);
    return true;
}

/* As in pip, a project that was decided before the requirement that caps it gives way at once. */
static bool reopens_capped(Search *search, const GPtrArray *facts)
{
    unsigned level = G_MAXUINT;
    PW_FOREACH(const PwFact, fact, facts) {
        PwSlot *slot = pw_trail_slot(&search->trail, fact->project);
        if (!slot->chosen || slot->late_since ||
            pw_value_set_contains(fact->values, slot->last_tried))
            continue;
        const PwFact *narrowest = NULL;
        g_autoptr(PwValueSet) matching = matching_values(slot, &narrowest);
        if (pw_value_set_intersects(matching, fact->values)) {
            pw_trail_move(&search->trail, slot, PW_TURN_LATE);
            level = MIN(level, slot->level);
        }
    }
    if (level != G_MAXUINT)
        go_back_before(search, level);
    return level != G_MAXUINT;
}

static void try_release(Search *search, PwSlot *slot)
{
    PwProjectVariable *project = slot->project;
    g_autoptr(GPtrArray) release =
        pw_candidates_release_at(slot->ranked.candidates, slot->ranked.position);
    PwReadiness readiness = pw_candidates_prepare_release(search->chooser->known, release);
    if (readiness == PW_FAILED) {
        end_with_fault(search, slot->first);
        return;
    }
    if (readiness == PW_PENDING) {
        pw_prefetch_older(&search->trail, slot);
        pw_lookahead_note(search->chooser, slot->first);
    }
    PwCandidate *candidate = pw_installer_file(&search->installer, search->chooser->eval, release);
    unsigned value = pw_domain_value(&project->domain, g_ptr_array_index(release, 0));
    slot->last_tried = value;

    g_autoptr(GPtrArray) facts = pw_trail_facts_of(&search->trail, slot, candidate, release);
    if (reopens_capped(search, facts) || !propagate(search) ||
        !pw_value_set_contains(pw_pubgrub_allowed(project->variable), value))
        return;
    pw_pubgrub_decide(search->facts.pubgrub, project->variable, value);
    pw_trail_decide(&search->trail, slot, candidate, release);
}

/* A yanked release, a pre-release or an alias is a candidate only for some dependencies. So wait
 * for those of all other projects first, and then rule it out only under the release that led here.
 */
static void rule_out(Search *search, PwSlot *slot, const PwQuery *query, const PwRanked *ranked,
                     const PwFact *narrowest)
{
    bool is_conditional = pw_domain_has_conditional(&slot->project->domain, query->allowed);
    if (is_conditional && !slot->is_last) {
        pw_trail_move(&search->trail, slot, PW_TURN_LAST);
        return;
    }
    search->solution->had_conditional_left |= is_conditional;
    const PwFact *blamed = is_conditional ? narrowest : NULL;
    for (unsigned i = 0; i < slot->facts->len; i++) {
        const PwDependency *dependency = g_ptr_array_index(slot->dependencies, i);
        if ((dependency->hashes && dependency->parent) ||
            (dependency == slot->first && is_conditional && ranked->are_possible))
            blamed = g_ptr_array_index(slot->facts, i);
    }
    pw_facts_add_unmet(&search->facts, slot->project, query->allowed, slot->dependencies,
                       ranked->are_possible, blamed);
}

static void take_turn(Search *search, PwSlot *slot)
{
    PwProjectVariable *project = slot->project;
    pw_pubgrub_revisit(search->facts.pubgrub, project->variable);
    if (!propagate(search) || swaps_with_culprit(search, slot))
        return;
    const PwFact *narrowest = NULL;
    g_autoptr(PwValueSet) matching = matching_values(slot, &narrowest);
    PwQuery query = {slot->dependencies, matching, pw_pubgrub_allowed(project->variable),
                     search->installer.is_uv};
    g_auto(PwRanked) ranked = {0};
    PwReadiness readiness = pw_ranking_find(search->chooser, &project->domain, &query, &ranked);
    if (readiness == PW_FAILED) {
        end_with_fault(search, slot->first);
    } else if (readiness == PW_PENDING) {
        pw_lookahead_note(search->chooser, slot->first);
        pw_pubgrub_decide_nothing(search->facts.pubgrub);
        pw_trail_decide(&search->trail, slot, NULL, NULL);
    } else if (pw_facts_refine(&search->facts, project)) {
        return;
    } else if (ranked.position < ranked.candidates->len) {
        pw_ranked_clear(&slot->ranked);
        slot->ranked = ranked;
        g_ptr_array_ref(ranked.candidates);
        try_release(search, slot);
    } else {
        rule_out(search, slot, &query, &ranked, narrowest);
    }
}

static void write_picks(Search *search)
{
    for (unsigned level = 1; level <= search->trail.decisions->len; level++) {
        const PwSlot *slot = pw_trail_decided_at(&search->trail, level);
        PwPick *pick = pw_solution_add_pick(search->solution, slot->chosen, slot->release);
        pick->is_pinned_exactly = pw_dependencies_pin_exactly(slot->dependencies);
        pick->stands_in = slot->ranked.stands_in;
        pick->pin = slot->first->pin;
        PW_FOREACH(char, extra, slot->extras)
            if (*extra)
                g_ptr_array_add(pick->extras, extra);
        PW_FOREACH(const PwDependency, dependency, slot->dependencies)
            pick->any_version &= !*pw_specifier_text(dependency->requirement->specifier);
    }
    PW_FOREACH(PwDependency, dependency, search->trail.dependencies)
        if (dependency->via)
            g_ptr_array_add(pw_solution_pick(search->solution, dependency->via)->dependencies,
                            pw_dependency_ref(dependency));
}

static void take_step(Search *search)
{
    if (!propagate(search) || pw_trail_follow(&search->trail))
        return;
    PwSlot *slot = pw_trail_next(&search->trail);
    if (slot) {
        take_turn(search, slot);
    } else if (is_provisional(search)) {
        end(search, PW_UNSOLVED_PENDING);
    } else {
        write_picks(search);
        end(search, PW_SOLVED);
    }
}

static PwSolution *run_search(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints,
                              PwInstaller installer)
{
    Search search = {.chooser = chooser,
                     .installer = installer,
                     .misses_before = pw_context_misses(chooser->known->context),
                     .failures_by_pin = g_hash_table_new(NULL, NULL),
                     .solution = pw_solution_new()};
    search.solution->toolkit = chooser->toolkit;
    pw_facts_init(&search.facts, chooser, pins, constraints);
    search.facts.by_release = installer.takes_best_wheel;
    pw_trail_init(&search.trail, &search.facts);
    PW_FOREACH(const PwPin, pin, pins) {
        PwDependency *root = pw_dependency_for_pin(pin, false);
        g_ptr_array_add(search.solution->roots, root);
        pw_trail_add_pin(&search.trail, root);
    }
    while (!search.ended)
        take_step(&search);

    search.solution->steps = pw_pubgrub_steps(search.facts.pubgrub);
    g_hash_table_unref(search.failures_by_pin);
    pw_trail_clear(&search.trail);
    pw_facts_clear(&search.facts);
    return search.solution;
}

/* A young dependency ranks last, but the release that needs it may have an older one that does not.
 */
PwSolution *pw_solve_as(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints,
                        PwInstaller installer)
{
    PwSolution *without_search = pw_exact_pins_solve(chooser, pins, constraints, &installer);
    if (without_search)
        return without_search;
    const PwResolveContext *context = chooser->known->context;
    g_autoptr(PwSolution) first = run_search(chooser, pins, constraints, installer);
    if (!pw_cooldown_holds_dependency(context, first))
        return g_steal_pointer(&first);
    chooser->shuns_young = true;
    g_autoptr(PwSolution) second = run_search(chooser, pins, constraints, installer);
    chooser->shuns_young = false;
    bool is_better = second->status == PW_SOLVED &&
                     pw_cooldown_count(context, second) < pw_cooldown_count(context, first);
    return is_better ? g_steal_pointer(&second) : g_steal_pointer(&first);
}

PwSolution *pw_solve(PwChooser *chooser, const GPtrArray *pins, GHashTable *constraints)
{
    const PwResolveContext *context = chooser->known->context;
    PwInstaller installer = {.is_uv = context->mode == PW_RESOLVE_AS_UV,
                             .takes_best_wheel = !pw_context_has_upstream(context),
                             .system = PW_NEWEST_SYSTEM};
    return pw_solve_as(chooser, pins, constraints, installer);
}

PwSolution *pw_solve_alone(PwChooser *chooser, const PwPin *pin)
{
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    g_autoptr(GHashTable) no_constraints = pw_groups_new();
    g_ptr_array_add(pins, (void *)pin);
    return pw_solve(chooser, pins, no_constraints);
}
