#include "model/target_set.h"

#include <string.h>

#define INLINE_TARGETS 64

typedef guint64 Operation(guint64 a, guint64 b);

static guint64 either(guint64 a, guint64 b)
{
    return a | b;
}

static guint64 both(guint64 a, guint64 b)
{
    return a & b;
}

static guint64 only_first(guint64 a, guint64 b)
{
    return a & ~b;
}

static const char *intern(char *digits)
{
    char *last = strrchr(digits, '1');
    if (!last)
        return NULL;
    last[1] = '\0';
    return g_intern_string(digits);
}

static const char *combine_rests(const char *a, const char *b, Operation *operation)
{
    size_t a_length = a ? strlen(a) : 0, b_length = b ? strlen(b) : 0;
    g_autofree char *digits = g_strnfill(MAX(a_length, b_length), '0');
    for (size_t i = 0; digits[i]; i++)
        if (operation(i < a_length && a[i] == '1', i < b_length && b[i] == '1'))
            digits[i] = '1';
    return intern(digits);
}

static inline PwTargetSet combine(PwTargetSet a, PwTargetSet b, Operation *operation)
{
    return (PwTargetSet){operation(a.first, b.first),
                         a.rest || b.rest ? combine_rests(a.rest, b.rest, operation) : NULL};
}

PwTargetSet pw_target_set_range(unsigned start, unsigned count)
{
    PwTargetSet set = PW_NO_TARGETS;
    unsigned end = start + count;
    for (; start < MIN(end, INLINE_TARGETS); start++)
        set.first |= (guint64)1 << start;
    if (start < end) {
        g_autofree char *digits = g_strnfill(end - INLINE_TARGETS, '1');
        memset(digits, '0', start - INLINE_TARGETS);
        set.rest = intern(digits);
    }
    return set;
}

void pw_target_set_add(PwTargetSet *set, unsigned target)
{
    *set = pw_target_set_union(*set, pw_target_set_range(target, 1));
}

PwTargetSet pw_target_set_union(PwTargetSet a, PwTargetSet b)
{
    return combine(a, b, either);
}

PwTargetSet pw_target_set_intersect(PwTargetSet a, PwTargetSet b)
{
    return combine(a, b, both);
}

PwTargetSet pw_target_set_minus(PwTargetSet a, PwTargetSet b)
{
    return combine(a, b, only_first);
}

bool pw_target_set_has(PwTargetSet set, unsigned target)
{
    if (target < INLINE_TARGETS)
        return set.first >> target & 1;
    target -= INLINE_TARGETS;
    return set.rest && target < strlen(set.rest) && set.rest[target] == '1';
}

bool pw_target_set_any(PwTargetSet set)
{
    return set.first || set.rest;
}

bool pw_target_set_equal(PwTargetSet a, PwTargetSet b)
{
    return a.first == b.first && a.rest == b.rest;
}

bool pw_target_set_covers(PwTargetSet set, PwTargetSet part)
{
    return !pw_target_set_any(pw_target_set_minus(part, set));
}

bool pw_target_set_overlaps(PwTargetSet a, PwTargetSet b)
{
    return pw_target_set_any(pw_target_set_intersect(a, b));
}

unsigned pw_target_set_first(PwTargetSet set)
{
    return set.first ? (unsigned)__builtin_ctzll(set.first)
                     : INLINE_TARGETS + (unsigned)strcspn(set.rest, "1");
}
