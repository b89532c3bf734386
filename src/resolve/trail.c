#include "resolve/trail.h"

/* A decision, and the lengths of the trail's arrays before it. */
typedef struct {
    PwSlot *slot;
    unsigned dependencies, extended;
} Decision;

static void free_slot(void *data)
{
    PwSlot *slot = data;
    g_ptr_array_unref(slot->dependencies);
    g_ptr_array_unref(slot->facts);
    g_clear_pointer(&slot->release, g_ptr_array_unref);
    g_ptr_array_unref(slot->extras);
    pw_ranked_clear(&slot->ranked);
    g_free(slot);
}

void pw_trail_init(PwTrail *trail, PwFacts *facts)
{
    *trail = (PwTrail){.facts = facts,
                       .slots = g_ptr_array_new_with_free_func(free_slot),
                       .dependencies = g_ptr_array_new(),
                       .dependency_slots = g_ptr_array_new(),
                       .extended = g_ptr_array_new(),
                       .decisions = g_array_new(false, false, sizeof(Decision)),
                       .waiting = g_sequence_new(NULL)};
}

void pw_trail_clear(PwTrail *trail)
{
    g_ptr_array_unref(trail->slots);
    g_ptr_array_unref(trail->dependencies);
    g_ptr_array_unref(trail->dependency_slots);
    g_ptr_array_unref(trail->extended);
    g_array_unref(trail->decisions);
    g_sequence_free(trail->waiting);
}

static guint64 place_in_line(const PwSlot *slot)
{
    PwTurn turn = slot->is_last       ? PW_TURN_LAST
                  : slot->is_early    ? PW_TURN_EARLY
                  : slot->exact_count ? PW_TURN_EXACT
                  : slot->late_since  ? PW_TURN_LATE
                                      : PW_TURN_OPEN;
    return (guint64)turn << 32 | (turn == PW_TURN_LATE ? slot->late_since : slot->first_position);
}

static int compare_places(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return (place_in_line(a) > place_in_line(b)) - (place_in_line(a) < place_in_line(b));
}

static void update_line(PwTrail *trail, PwSlot *slot)
{
    g_clear_pointer(&slot->waiting, g_sequence_remove);
    if (slot->first && !slot->level)
        slot->waiting = g_sequence_insert_sorted(trail->waiting, slot, compare_places, NULL);
}

void pw_trail_move(PwTrail *trail, PwSlot *slot, PwTurn turn)
{
    slot->is_last = turn == PW_TURN_LAST;
    if (turn != PW_TURN_LAST) {
        slot->is_early = turn == PW_TURN_EARLY;
        slot->late_since = turn == PW_TURN_LATE ? ++trail->late_count : 0;
    }
    update_line(trail, slot);
}

PwSlot *pw_trail_next(const PwTrail *trail)
{
    GSequenceIter *first = g_sequence_get_begin_iter(trail->waiting);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

PwSlot *pw_trail_decided_at(const PwTrail *trail, unsigned level)
{
    return g_array_index(trail->decisions, Decision, level - 1).slot;
}

PwSlot *pw_trail_slot(PwTrail *trail, PwProjectVariable *project)
{
    if (project->slot)
        return project->slot;
    PwSlot *slot = project->slot = g_new(PwSlot, 1);
    *slot = (PwSlot){.project = project,
                     .dependencies = pw_dependency_array_new(),
                     .facts = g_ptr_array_new(),
                     .extras = g_ptr_array_new()};
    g_ptr_array_add(trail->slots, slot);
    PW_FOREACH(PwFact, fact, project->facts) {
        if (!fact->dependency->is_constraint)
            break;
        g_ptr_array_add(slot->dependencies, pw_dependency_ref(fact->dependency));
        g_ptr_array_add(slot->facts, fact);
    }
    return slot;
}

static bool is_exact(const PwDependency *dependency)
{
    return pw_specifier_exact(dependency->requirement->specifier) != NULL;
}

/* Takes `dependency`. */
static void add(PwTrail *trail, PwFact *fact, PwDependency *dependency)
{
    PwSlot *slot = pw_trail_slot(trail, fact->project);
    bool moves = !slot->first || slot->is_last || is_exact(dependency);
    if (!slot->first) {
        slot->first = dependency;
        slot->first_position = trail->dependencies->len;
    }
    slot->exact_count += is_exact(dependency);
    slot->is_last = false;
    g_ptr_array_add(slot->dependencies, dependency);
    g_ptr_array_add(slot->facts, fact);
    g_ptr_array_add(trail->dependencies, dependency);
    g_ptr_array_add(trail->dependency_slots, slot);
    if (moves)
        update_line(trail, slot);
}

static void *pop(GPtrArray *array)
{
    return g_ptr_array_steal_index(array, array->len - 1);
}

static void remove_last(PwTrail *trail)
{
    PwSlot *slot = pop(trail->dependency_slots);
    PwDependency *dependency = pop(trail->dependencies);
    bool moves = slot->first == dependency || is_exact(dependency);
    slot->first = slot->first == dependency ? NULL : slot->first;
    slot->exact_count -= is_exact(dependency);
    pop(slot->facts);
    pw_dependency_unref(pop(slot->dependencies));
    if (moves)
        update_line(trail, slot);
}

void pw_trail_add_pin(PwTrail *trail, PwDependency *root)
{
    add(trail, pw_facts_of_pin(trail->facts, root), pw_dependency_ref(root));
}

/* What is not read yet is taken to need nothing, so that one search gathers all that it wants. */
static bool is_followed(const PwTrail *trail, const PwCandidate *candidate)
{
    return candidate && candidate->file && candidate->file->metadata &&
           (trail->facts->follows_dependencies ||
            pw_candidate_origin(candidate) == PW_ORIGIN_ALIAS);
}

GPtrArray *pw_trail_facts_of(PwTrail *trail, PwSlot *slot, const PwCandidate *candidate,
                             const GPtrArray *release)
{
    GPtrArray *facts = g_ptr_array_new();
    if (!is_followed(trail, candidate))
        return facts;
    PW_FOREACH(PwFact, fact,
               pw_facts_of_file(trail->facts, slot->project, candidate, release, slot->first, ""))
        g_ptr_array_add(facts, fact);
    PW_FOREACH(PwDependency, via, slot->dependencies)
        for (char **extra = via->requirement->extras; *extra && !via->is_constraint; extra++)
            PW_FOREACH(
                PwFact, fact,
                pw_facts_of_file(trail->facts, slot->project, candidate, release, via, *extra))
                g_ptr_array_add(facts, fact);
    return facts;
}

static bool follow_extra(PwTrail *trail, PwSlot *slot, PwDependency *via, const char *extra)
{
    if (g_ptr_array_find_with_equal_func(slot->extras, extra, g_str_equal, NULL))
        return false;
    g_ptr_array_add(slot->extras, (char *)extra);
    g_ptr_array_add(trail->extended, slot);
    if (*extra)
        pw_pubgrub_revisit(trail->facts->pubgrub,
                           pw_facts_extra(trail->facts, slot->project, extra));
    PwDependency fields = {.pin = via->pin, .parent = slot->chosen, .extra = extra, .via = via};
    /* Hashes that are not the alias's own are meant for the real project's files. */
    if (slot->chosen->real && !pw_hashes_allow(via->hashes, slot->chosen->file))
        fields.hashes = via->hashes;
    PW_FOREACH(
        PwFact, fact,
        pw_facts_of_file(trail->facts, slot->project, slot->chosen, slot->release, via, extra)) {
        fields.requirement = fact->dependency->requirement;
        add(trail, fact, pw_dependency_new(&fields));
    }
    return true;
}

static bool follow(PwTrail *trail, PwSlot *slot, PwDependency *via)
{
    if (via->is_constraint || !is_followed(trail, slot->chosen))
        return false;
    bool is_news = follow_extra(trail, slot, via, "");
    for (char **extra = via->requirement->extras; *extra; extra++)
        is_news |= follow_extra(trail, slot, via, *extra);
    return is_news;
}

bool pw_trail_follow(PwTrail *trail)
{
    while (trail->followed < trail->dependencies->len) {
        unsigned position = trail->followed++;
        if (follow(trail, g_ptr_array_index(trail->dependency_slots, position),
                   g_ptr_array_index(trail->dependencies, position)))
            return true;
    }
    return false;
}

void pw_trail_decide(PwTrail *trail, PwSlot *slot, PwCandidate *candidate, GPtrArray *release)
{
    Decision decision = {slot, trail->dependencies->len, trail->extended->len};
    g_array_append_val(trail->decisions, decision);
    slot->level = trail->decisions->len;
    slot->chosen = candidate;
    slot->release = release ? g_ptr_array_ref(release) : NULL;
    slot->is_last = false;
    update_line(trail, slot);
    PW_FOREACH(PwDependency, dependency, slot->dependencies)
        follow(trail, slot, dependency);
}

void pw_trail_undo(PwTrail *trail, unsigned level)
{
    while (trail->decisions->len > level) {
        Decision decision = g_array_index(trail->decisions, Decision, trail->decisions->len - 1);
        g_array_set_size(trail->decisions, trail->decisions->len - 1);
        while (trail->extended->len > decision.extended)
            pop(((PwSlot *)pop(trail->extended))->extras);
        while (trail->dependencies->len > decision.dependencies)
            remove_last(trail);
        trail->followed = decision.dependencies;
        decision.slot->level = 0;
        decision.slot->chosen = NULL;
        g_clear_pointer(&decision.slot->release, g_ptr_array_unref);
        update_line(trail, decision.slot);
    }
}
