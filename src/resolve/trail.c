#include "resolve/trail.h"

static void free_slot(void *data)
{
    PwSlot *slot = data;
    g_ptr_array_unref(slot->dependencies);
    g_ptr_array_unref(slot->extras);
    g_free(slot);
}

void pw_trail_init(PwTrail *trail, PwChooser *chooser, GHashTable *constraints)
{
    *trail = (PwTrail){.chooser = chooser,
                       .constraints = constraints,
                       .slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_slot),
                       .dependencies = g_ptr_array_new(),
                       .extended = g_ptr_array_new()};
}

void pw_trail_clear(PwTrail *trail)
{
    g_hash_table_unref(trail->slots);
    g_ptr_array_unref(trail->dependencies);
    g_ptr_array_unref(trail->extended);
}

PwSlot *pw_trail_slot(PwTrail *trail, const PwDependency *dependency)
{
    char *project = dependency->requirement->project;
    PwSlot *slot = g_hash_table_lookup(trail->slots, project);
    if (slot)
        return slot;
    slot = g_new(PwSlot, 1);
    *slot = (PwSlot){.dependencies = pw_dependency_array_new(), .extras = g_ptr_array_new()};
    g_hash_table_insert(trail->slots, project, slot);
    const GPtrArray *constraints = g_hash_table_lookup(trail->constraints, project);
    PW_FOREACH(const PwPin, pin, constraints)
        if (pw_target_eval_marker(trail->chooser->eval, pin->requirement->marker, "") ==
            PW_MARKER_TRUE)
            g_ptr_array_add(slot->dependencies, pw_dependency_for_pin(pin, true));
    return slot;
}

void pw_trail_add(PwTrail *trail, PwDependency *dependency)
{
    PwSlot *slot = pw_trail_slot(trail, dependency);
    g_ptr_array_add(slot->dependencies, dependency);
    g_ptr_array_add(trail->dependencies, dependency);
    slot->first = slot->first ? slot->first : dependency;
}

static PwMarkerResult applies(PwTargetEval *eval, const PwRequirement *requirement,
                              const char *extra)
{
    if (*extra && !(requirement->marker && pw_marker_mentions_extra(requirement->marker)))
        return PW_MARKER_FALSE;
    return pw_target_eval_marker(eval, requirement->marker, extra);
}

static const PwDependency *expand_extra(PwTrail *trail, PwSlot *slot, PwDependency *via,
                                        const char *extra)
{
    if (g_ptr_array_find_with_equal_func(slot->extras, extra, g_str_equal, NULL))
        return NULL;
    g_ptr_array_add(slot->extras, (char *)extra);
    g_ptr_array_add(trail->extended, slot);

    PwFile *file = slot->chosen->file;
    PwDependency fields = {
        .pin = via->pin, .parent = slot->chosen, .extra = extra, .via = via, .level = slot->level};
    /* Hashes that are not the alias's own are meant for the real project's files. */
    if (slot->chosen->real && !pw_hashes_allow(via->hashes, file))
        fields.hashes = via->hashes;
    for (unsigned i = 0; i < file->metadata->requires->len; i++) {
        fields.requirement = file->metadata->requires->pdata[i];
        PwMarkerResult result = applies(trail->chooser->eval, fields.requirement, extra);
        if (result == PW_MARKER_FALSE)
            continue;
        PwDependency *dependency = pw_dependency_new(&fields);
        pw_trail_add(trail, dependency);
        if (result == PW_MARKER_UNDEFINED || fields.requirement->url)
            return dependency;
    }
    return NULL;
}

const PwDependency *pw_trail_expand(PwTrail *trail, PwSlot *slot, PwDependency *via)
{
    PwFile *file = slot->chosen->file;
    bool is_alias = pw_candidate_origin(slot->chosen) == PW_ORIGIN_ALIAS;
    if (!file || !file->metadata || via->is_constraint ||
        (!trail->chooser->known->context->config->dependencies && !is_alias))
        return NULL;
    const PwDependency *unmirrorable = expand_extra(trail, slot, via, "");
    for (char **extra = via->requirement->extras; *extra && !unmirrorable; extra++)
        unmirrorable = expand_extra(trail, slot, via, *extra);
    return unmirrorable;
}

/* Exact versions go first: they leave no choice, and narrow the others' before those are made. */
static bool is_due(const PwSlot *slot, const PwDependency *dependency, PwTurn turn)
{
    if (slot->level)
        return false;
    if (turn == PW_TURN_EXACT)
        return pw_specifier_exact(dependency->requirement->specifier) != NULL;
    return turn == PW_TURN_POSTPONED || !slot->postponed;
}

PwSlot *pw_trail_next(PwTrail *trail)
{
    for (unsigned turn = 0; turn < PW_TURNS; turn++)
        for (unsigned *at = &trail->cursors[turn]; *at < trail->dependencies->len; (*at)++) {
            const PwDependency *dependency = trail->dependencies->pdata[*at];
            PwSlot *slot = pw_trail_slot(trail, dependency);
            if (is_due(slot, dependency, (PwTurn)turn))
                return slot;
        }
    return NULL;
}

PwMark pw_trail_mark(const PwTrail *trail)
{
    PwMark mark = {.dependencies = trail->dependencies->len, .extras = trail->extended->len};
    memcpy(mark.cursors, trail->cursors, sizeof mark.cursors);
    return mark;
}

void pw_trail_undo(PwTrail *trail, const PwMark *mark)
{
    while (trail->extended->len > mark->extras) {
        PwSlot *slot = g_ptr_array_steal_index(trail->extended, trail->extended->len - 1);
        g_ptr_array_remove_index(slot->extras, slot->extras->len - 1);
    }
    while (trail->dependencies->len > mark->dependencies) {
        const PwDependency *dependency =
            g_ptr_array_steal_index(trail->dependencies, trail->dependencies->len - 1);
        PwSlot *slot = pw_trail_slot(trail, dependency);
        slot->first = slot->first == dependency ? NULL : slot->first;
        g_ptr_array_remove_index(slot->dependencies, slot->dependencies->len - 1);
    }
    memcpy(trail->cursors, mark->cursors, sizeof trail->cursors);
}
