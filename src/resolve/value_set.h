/* Immutable sets of unsigned numbers, kept as ranges, so that a run of versions costs what one
 * version does. A set may have no upper end. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PW_NO_END G_MAXUINT

typedef struct {
    unsigned count;    /* of `bounds`; even */
    unsigned bounds[]; /* ascending: where a range starts, then the first value after it */
} PwValueSet;

/* Every set is one block, which g_free() frees. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwValueSet, g_free)

/* The values from `start` up to, but not including, `end`. */
PwValueSet *pw_value_set_range(unsigned start, unsigned end);
/* Adds a range to `bounds` (unsigned), in which all ranges so far end at or before `start`. */
void pw_value_bounds_append(GArray *bounds, unsigned start, unsigned end);
PwValueSet *pw_value_set_from_bounds(const GArray *bounds);
PwValueSet *pw_value_set_copy(const PwValueSet *set);

PwValueSet *pw_value_set_intersection(const PwValueSet *a, const PwValueSet *b);
PwValueSet *pw_value_set_union(const PwValueSet *a, const PwValueSet *b);
PwValueSet *pw_value_set_difference(const PwValueSet *a, const PwValueSet *b);
/* Frees *slot and stores `set` there. */
void pw_value_set_replace(PwValueSet **slot, PwValueSet *set);

bool pw_value_set_contains(const PwValueSet *set, unsigned value);
bool pw_value_set_intersects(const PwValueSet *a, const PwValueSet *b);
bool pw_value_set_is_subset(const PwValueSet *part, const PwValueSet *whole);
bool pw_value_set_is_everything(const PwValueSet *set);
