#include "resolve/value_set.h"

/* Truth tables: bit 2a + b says whether a value is in the result, given whether it is in a and b.
 */
enum {
    BOTH = 0x8,
    EITHER = 0xE,
    FIRST_ONLY = 0x4
};

static PwValueSet *allocate(unsigned room)
{
    PwValueSet *set = g_malloc(sizeof *set + room * sizeof *set->bounds);
    set->count = 0;
    return set;
}

static PwValueSet *make(const unsigned *bounds, unsigned count)
{
    PwValueSet *set = allocate(count);
    for (; set->count < count; set->count++)
        set->bounds[set->count] = bounds[set->count];
    return set;
}

PwValueSet *pw_value_set_range(unsigned start, unsigned end)
{
    return make((unsigned[]){start, end}, start < end ? 2 : 0);
}

void pw_value_bounds_append(GArray *bounds, unsigned start, unsigned end)
{
    if (bounds->len && g_array_index(bounds, unsigned, bounds->len - 1) == start)
        g_array_index(bounds, unsigned, bounds->len - 1) = end;
    else
        g_array_append_vals(bounds, ((unsigned[]){start, end}), 2);
}

PwValueSet *pw_value_set_from_bounds(const GArray *bounds)
{
    return make((const unsigned *)bounds->data, bounds->len);
}

PwValueSet *pw_value_set_copy(const PwValueSet *set)
{
    return make(set->bounds, set->count);
}

static PwValueSet *combine(const PwValueSet *a, const PwValueSet *b, unsigned table)
{
    PwValueSet *set = allocate(a->count + b->count);
    for (unsigned i = 0, j = 0; i < a->count || j < b->count;) {
        unsigned at =
            MIN(i < a->count ? a->bounds[i] : PW_NO_END, j < b->count ? b->bounds[j] : PW_NO_END);
        i += i < a->count && a->bounds[i] == at;
        j += j < b->count && b->bounds[j] == at;
        if ((table >> (i % 2 * 2 + j % 2)) % 2 != set->count % 2)
            set->bounds[set->count++] = at;
    }
    return set;
}

PwValueSet *pw_value_set_intersection(const PwValueSet *a, const PwValueSet *b)
{
    return combine(a, b, BOTH);
}

PwValueSet *pw_value_set_union(const PwValueSet *a, const PwValueSet *b)
{
    return combine(a, b, EITHER);
}

PwValueSet *pw_value_set_difference(const PwValueSet *a, const PwValueSet *b)
{
    return combine(a, b, FIRST_ONLY);
}

void pw_value_set_replace(PwValueSet **slot, PwValueSet *set)
{
    g_free(*slot);
    *slot = set;
}

/* How many bounds are not above `value`: an odd number if the set has it. */
static unsigned bounds_up_to(const PwValueSet *set, unsigned value)
{
    unsigned start = 0;
    for (unsigned end = set->count; start < end;) {
        unsigned middle = start + (end - start) / 2;
        if (set->bounds[middle] <= value)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

bool pw_value_set_contains(const PwValueSet *set, unsigned value)
{
    return bounds_up_to(set, value) % 2;
}

bool pw_value_set_intersects(const PwValueSet *a, const PwValueSet *b)
{
    const PwValueSet *shorter = a->count < b->count ? a : b;
    const PwValueSet *longer = shorter == a ? b : a;
    for (unsigned i = 0; i < shorter->count; i += 2) {
        unsigned next = bounds_up_to(longer, shorter->bounds[i]);
        if (next % 2 || (next < longer->count && longer->bounds[next] < shorter->bounds[i + 1]))
            return true;
    }
    return false;
}

bool pw_value_set_is_subset(const PwValueSet *part, const PwValueSet *whole)
{
    for (unsigned i = 0; i < part->count; i += 2) {
        unsigned next = bounds_up_to(whole, part->bounds[i]);
        if (next % 2 == 0 || whole->bounds[next] < part->bounds[i + 1])
            return false;
    }
    return true;
}

bool pw_value_set_is_everything(const PwValueSet *set)
{
    return set->count == 2 && set->bounds[0] == 0 && set->bounds[1] == PW_NO_END;
}
