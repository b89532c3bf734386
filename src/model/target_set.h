/* A set of an index's targets, by number. It is a plain value of any size, and zeros are empty. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint64 first; /* a bit for each of the first 64 */
    /* The others, as interned text with a "0" or "1" for each, ending in "1"; NULL for none. */
    const char *rest;
} PwTargetSet;

#define PW_NO_TARGETS ((PwTargetSet){0})

/* `count` targets from `start` on. */
PwTargetSet pw_target_set_range(unsigned start, unsigned count);
void pw_target_set_add(PwTargetSet *set, unsigned target);

PwTargetSet pw_target_set_union(PwTargetSet a, PwTargetSet b);
PwTargetSet pw_target_set_intersect(PwTargetSet a, PwTargetSet b);
PwTargetSet pw_target_set_minus(PwTargetSet a, PwTargetSet b);

bool pw_target_set_has(PwTargetSet set, unsigned target);
bool pw_target_set_any(PwTargetSet set);
bool pw_target_set_equal(PwTargetSet a, PwTargetSet b);
/* Whether every target of `part` is in `set`. */
bool pw_target_set_covers(PwTargetSet set, PwTargetSet part);
bool pw_target_set_overlaps(PwTargetSet a, PwTargetSet b);
/* The lowest number in a set that is not empty. */
unsigned pw_target_set_first(PwTargetSet set);
