/* PubGrub and its sets on random input, judged by bit masks and by trying every assignment. */
#include "resolve/pubgrub.h"

enum {
    VARIABLES = 6,
    VALUES = 4,
    CLAUSES = 14,
    TERMS = 3,
    BITS = 12,
    /* Unrelated decisions between the others, so that some jumps back are long ones. */
    PADDING = 20,
};

static PwValueSet *set_of(unsigned mask)
{
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(unsigned));
    for (unsigned bit = 0; bit < BITS; bit++)
        if (mask >> bit & 1)
            pw_value_bounds_append(bounds, bit, bit + 1);
    return pw_value_set_from_bounds(bounds);
}

static void assert_is(PwValueSet *set, unsigned mask)
{
    g_autoptr(PwValueSet) expected = set_of(mask);
    g_assert_cmpmem(set->bounds, set->count * sizeof(unsigned), expected->bounds,
                    expected->count * sizeof(unsigned));
    g_free(set);
}

static void test_sets(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 5000; round++) {
        unsigned x = g_rand_int(random) & ((1 << BITS) - 1);
        x &= g_rand_int(random);
        unsigned y = (g_rand_int(random) | (round % 2 ? x : 0)) & ((1 << BITS) - 1);
        g_autoptr(PwValueSet) a = set_of(x);
        g_autoptr(PwValueSet) b = set_of(y);
        assert_is(pw_value_set_union(a, b), x | y);
        assert_is(pw_value_set_intersection(a, b), x & y);
        assert_is(pw_value_set_difference(a, b), x & ~y);
        g_assert_cmpint(pw_value_set_intersects(a, b), ==, (x & y) != 0);
        g_assert_cmpint(pw_value_set_is_subset(a, b), ==, (x & ~y) == 0);
        g_assert_cmpint(pw_value_set_contains(a, round % BITS), ==, x >> round % BITS & 1);
    }
}

/* It is broken where each variable's value is in its mask. */
typedef struct {
    unsigned variables[TERMS], masks[TERMS];
} Clause;

static bool breaks(const GPtrArray *clauses, const unsigned *values)
{
    for (unsigned i = 0; i < clauses->len; i++) {
        const Clause *clause = g_ptr_array_index(clauses, i);
        unsigned holding = 0;
        for (unsigned term = 0; term < TERMS; term++)
            holding += clause->masks[term] >> values[clause->variables[term]] & 1;
        if (holding == TERMS)
            return true;
    }
    return false;
}

static bool is_satisfiable(const GPtrArray *clauses)
{
    for (unsigned code = 0; code < 1U << 2 * VARIABLES; code++) {
        unsigned values[VARIABLES];
        for (unsigned i = 0; i < VARIABLES; i++)
            values[i] = (code >> 2 * i) % VALUES;
        if (!breaks(clauses, values))
            return true;
    }
    return false;
}

static void state(PwPubGrub *pubgrub, PwVariable **variables, Clause *clause)
{
    PwTerm terms[TERMS];
    for (unsigned i = 0; i < TERMS; i++)
        terms[i] = (PwTerm){variables[clause->variables[i]], set_of(clause->masks[i])};
    pw_pubgrub_forbid(pubgrub, terms, TERMS, clause);
}

/* States one more clause at each turn, as a search finds its facts along the way. */
static bool solve(PwPubGrub *pubgrub, const GPtrArray *clauses, unsigned *values)
{
    PwVariable *variables[VARIABLES];
    for (unsigned i = 0; i < VARIABLES; i++) {
        variables[i] = pw_pubgrub_add_variable(pubgrub);
        PwTerm beyond = {variables[i], pw_value_set_range(VALUES, PW_NO_END)};
        pw_pubgrub_forbid(pubgrub, &beyond, 1, NULL);
    }
    for (unsigned stated = 0;
         pw_pubgrub_propagate(pubgrub, G_MAXUINT64) == PW_PUBGRUB_CONSISTENT;) {
        unsigned level = pw_pubgrub_level(pubgrub);
        unsigned next = level / PADDING;
        if (next == VARIABLES && stated == clauses->len)
            return true;
        if (stated < clauses->len && (next == VARIABLES || level % PADDING == stated)) {
            state(pubgrub, variables, g_ptr_array_index(clauses, stated++));
        } else if (level % PADDING) {
            pw_pubgrub_decide_nothing(pubgrub);
        } else {
            values[next] = pw_pubgrub_allowed(variables[next])->bounds[0];
            pw_pubgrub_decide(pubgrub, variables[next], values[next]);
        }
    }
    return false;
}

static void test_against_brute_force(void)
{
    unsigned solved = 0;
    for (unsigned seed = 0; seed < 400; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
        while (clauses->len < CLAUSES) {
            Clause *clause = g_new(Clause, 1);
            for (unsigned i = 0; i < TERMS; i++) {
                clause->variables[i] = g_rand_int(random) % VARIABLES;
                unsigned bits = g_rand_int(random);
                clause->masks[i] = (bits | g_rand_int(random)) % (1 << VALUES);
            }
            g_ptr_array_add(clauses, clause);
        }
        g_autoptr(PwPubGrub) pubgrub = pw_pubgrub_new();
        unsigned values[VARIABLES] = {0};
        bool has_solution = solve(pubgrub, clauses, values);
        g_autoptr(GPtrArray) proof = has_solution ? NULL : pw_pubgrub_proof(pubgrub);
        g_assert_false(proof ? is_satisfiable(proof) : breaks(clauses, values));
        solved += has_solution;
    }
    g_assert_cmpuint(solved, >, 40);
    g_assert_cmpuint(solved, <, 360);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pubgrub/sets", test_sets);
    g_test_add_func("/pubgrub/against-brute-force", test_against_brute_force);
    return g_test_run();
}
