#include "resolve/trail.h"

static void free_slot(void *data)
{
    PwSlot *slot = data;
    g_ptr_array_unref(slot->needs);
    g_ptr_array_unref(slot->extras);
    g_free(slot);
}

void pw_trail_init(PwTrail *trail, PwChooser *chooser, GHashTable *constraints)
{
    *trail = (PwTrail){.chooser = chooser,
                       .constraints = constraints,
                       .slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_slot),
                       .needs = g_ptr_array_new(),
                       .extended = g_ptr_array_new()};
}

void pw_trail_clear(PwTrail *trail)
{
    g_hash_table_unref(trail->slots);
    g_ptr_array_unref(trail->needs);
    g_ptr_array_unref(trail->extended);
}

PwSlot *pw_trail_slot(PwTrail *trail, const PwNeed *need)
{
    char *project = need->requirement->project;
    PwSlot *slot = g_hash_table_lookup(trail->slots, project);
    if (slot)
        return slot;
    slot = g_new(PwSlot, 1);
    *slot = (PwSlot){.needs = pw_need_array_new(), .extras = g_ptr_array_new()};
    g_hash_table_insert(trail->slots, project, slot);
    const GPtrArray *constraints = g_hash_table_lookup(trail->constraints, project);
    for (unsigned i = 0; constraints && i < constraints->len; i++) {
        const PwPin *pin = constraints->pdata[i];
        if (pw_lens_marker(trail->chooser->lens, pin->requirement->marker, "") == PW_MARKER_TRUE)
            g_ptr_array_add(slot->needs, pw_need_for_pin(pin, true));
    }
    return slot;
}

void pw_trail_add(PwTrail *trail, PwNeed *need)
{
    PwSlot *slot = pw_trail_slot(trail, need);
    g_ptr_array_add(slot->needs, need);
    g_ptr_array_add(trail->needs, need);
    slot->first = slot->first ? slot->first : need;
}

static PwMarkerResult applies(PwLens *lens, const PwRequirement *requirement, const char *extra)
{
    if (*extra && !(requirement->marker && pw_marker_mentions_extra(requirement->marker)))
        return PW_MARKER_FALSE;
    return pw_lens_marker(lens, requirement->marker, extra);
}

static const PwNeed *expand_extra(PwTrail *trail, PwSlot *slot, PwNeed *via, const char *extra)
{
    if (g_ptr_array_find_with_equal_func(slot->extras, extra, g_str_equal, NULL))
        return NULL;
    g_ptr_array_add(slot->extras, (char *)extra);
    g_ptr_array_add(trail->extended, slot);

    const PwFile *file = slot->chosen->file;
    PwNeed fields = {
        .pin = via->pin, .parent = slot->chosen, .extra = extra, .via = via, .level = slot->level};
    /* Hashes that are not the alias's own are meant for the real project's files. */
    if (slot->chosen->real && !pw_hashes_allow(via->hashes, file))
        fields.hashes = via->hashes;
    for (unsigned i = 0; i < file->metadata->requires->len; i++) {
        fields.requirement = file->metadata->requires->pdata[i];
        PwMarkerResult result = applies(trail->chooser->lens, fields.requirement, extra);
        if (result == PW_MARKER_FALSE)
            continue;
        PwNeed *need = pw_need_new(&fields);
        pw_trail_add(trail, need);
        if (result == PW_MARKER_UNDEFINED || fields.requirement->url)
            return need;
    }
    return NULL;
}

const PwNeed *pw_trail_expand(PwTrail *trail, PwSlot *slot, PwNeed *via)
{
    const PwFile *file = slot->chosen->file;
    bool is_alias = file && (slot->chosen->real || file->origin == PW_ORIGIN_ALIAS);
    if (!file || !file->metadata || via->is_constraint ||
        (!trail->chooser->shelf->scope->config->dependencies && !is_alias))
        return NULL;
    const PwNeed *hopeless = expand_extra(trail, slot, via, "");
    for (char **extra = via->requirement->extras; *extra && !hopeless; extra++)
        hopeless = expand_extra(trail, slot, via, *extra);
    return hopeless;
}

/* Exact versions go first: they leave no choice, and narrow the others' before those are made. */
static bool is_due(const PwSlot *slot, const PwNeed *need, PwTurn turn)
{
    if (slot->level)
        return false;
    if (turn == PW_TURN_EXACT)
        return pw_specifier_exact(need->requirement->specifier) != NULL;
    return turn == PW_TURN_POSTPONED || !slot->postponed;
}

PwSlot *pw_trail_next(PwTrail *trail)
{
    for (unsigned turn = 0; turn < PW_TURNS; turn++)
        for (unsigned *at = &trail->cursors[turn]; *at < trail->needs->len; (*at)++) {
            const PwNeed *need = trail->needs->pdata[*at];
            PwSlot *slot = pw_trail_slot(trail, need);
            if (is_due(slot, need, (PwTurn)turn))
                return slot;
        }
    return NULL;
}

PwMark pw_trail_mark(const PwTrail *trail)
{
    PwMark mark = {.needs = trail->needs->len, .extras = trail->extended->len};
    memcpy(mark.cursors, trail->cursors, sizeof mark.cursors);
    return mark;
}

void pw_trail_undo(PwTrail *trail, const PwMark *mark)
{
    while (trail->extended->len > mark->extras) {
        PwSlot *slot = g_ptr_array_steal_index(trail->extended, trail->extended->len - 1);
        g_ptr_array_remove_index(slot->extras, slot->extras->len - 1);
    }
    while (trail->needs->len > mark->needs) {
        const PwNeed *need = g_ptr_array_steal_index(trail->needs, trail->needs->len - 1);
        PwSlot *slot = pw_trail_slot(trail, need);
        slot->first = slot->first == need ? NULL : slot->first;
        g_ptr_array_remove_index(slot->needs, slot->needs->len - 1);
    }
    memcpy(trail->cursors, mark->cursors, sizeof trail->cursors);
}
