#include "resolve/pubgrub.h"

/* A longer jump would undo many decisions that have nothing to do with the conflict, only to make
 * them again. Then one level is undone instead (Nadel and Ryvchin's chronological backtracking). */
#define LONGEST_BACKJUMP 32

typedef struct {
    void *fact;         /* NULL if it was learned */
    GPtrArray *derived; /* Incompatibility that it was learned from, or NULL */
    bool in_proof;
    unsigned count;
    PwTerm terms[]; /* at most one for each variable */
} Incompatibility;

/* One narrowing of a variable. */
typedef struct {
    PwValueSet *allowed;    /* what it left */
    Incompatibility *cause; /* NULL for a decision */
    unsigned level;
    unsigned time; /* its position among all assignments, from 1 */
} Assignment;

struct PwVariable {
    GArray *assignments; /* Assignment; the first allows everything, at time 0 */
    GPtrArray *active;   /* Incompatibility that name it, less those that are set aside */
    bool is_queued;
};

/* An incompatibility to come back to when a level is undone. */
typedef struct {
    PwVariable *variable; /* whose active list gets it back; NULL if it is to be fresh again */
    Incompatibility *incompatibility;
} SetAside;

struct PwPubGrub {
    GPtrArray *variables, *incompatibilities;
    GPtrArray *assigned;  /* PwVariable, once for each assignment, in their order */
    GPtrArray *set_aside; /* for each level, a GArray of SetAside or NULL */
    GQueue changed;       /* PwVariable whose incompatibilities are to be looked at */
    GQueue fresh;         /* Incompatibility that have not been looked at */
    guint64 steps;
    Incompatibility *failure; /* the one without terms, once it is derived */
};

static Assignment *assignment_at(const PwVariable *variable, unsigned position)
{
    return &g_array_index(variable->assignments, Assignment, position);
}

static Assignment *last_assignment(const PwVariable *variable)
{
    return assignment_at(variable, variable->assignments->len - 1);
}

static void clear_assignment(void *data)
{
    g_free(((Assignment *)data)->allowed);
}

static void free_variable(void *data)
{
    PwVariable *variable = data;
    g_array_unref(variable->assignments);
    g_ptr_array_unref(variable->active);
    g_free(variable);
}

static void free_incompatibility(void *data)
{
    Incompatibility *incompatibility = data;
    for (unsigned i = 0; i < incompatibility->count; i++)
        g_free(incompatibility->terms[i].values);
    g_clear_pointer(&incompatibility->derived, g_ptr_array_unref);
    g_free(incompatibility);
}

static void free_set_aside(void *array)
{
    if (array)
        g_array_unref(array);
}

PwPubGrub *pw_pubgrub_new(void)
{
    PwPubGrub *pubgrub = g_new(PwPubGrub, 1);
    *pubgrub =
        (PwPubGrub){.variables = g_ptr_array_new_with_free_func(free_variable),
                    .incompatibilities = g_ptr_array_new_with_free_func(free_incompatibility),
                    .assigned = g_ptr_array_new(),
                    .set_aside = g_ptr_array_new_with_free_func(free_set_aside)};
    g_ptr_array_add(pubgrub->set_aside, NULL);
    return pubgrub;
}

void pw_pubgrub_free(PwPubGrub *pubgrub)
{
    g_ptr_array_unref(pubgrub->variables);
    g_ptr_array_unref(pubgrub->incompatibilities);
    g_ptr_array_unref(pubgrub->assigned);
    g_ptr_array_unref(pubgrub->set_aside);
    g_queue_clear(&pubgrub->changed);
    g_queue_clear(&pubgrub->fresh);
    g_free(pubgrub);
}

PwVariable *pw_pubgrub_add_variable(PwPubGrub *pubgrub)
{
    PwVariable *variable = g_new(PwVariable, 1);
    *variable = (PwVariable){.assignments = g_array_sized_new(false, false, sizeof(Assignment), 4),
                             .active = g_ptr_array_new()};
    g_array_set_clear_func(variable->assignments, clear_assignment);
    Assignment everything = {.allowed = pw_value_set_range(0, PW_NO_END)};
    g_array_append_val(variable->assignments, everything);
    g_ptr_array_add(pubgrub->variables, variable);
    return variable;
}

unsigned pw_pubgrub_level(const PwPubGrub *pubgrub)
{
    return pubgrub->set_aside->len - 1;
}

guint64 pw_pubgrub_steps(const PwPubGrub *pubgrub)
{
    return pubgrub->steps;
}

const PwValueSet *pw_pubgrub_allowed(const PwVariable *variable)
{
    return last_assignment(variable)->allowed;
}

/* Takes `values`. Two terms on one variable become one, and one that always holds is dropped. */
static void add_term(Incompatibility *incompatibility, PwVariable *variable, PwValueSet *values)
{
    PwTerm *term = incompatibility->terms;
    PwTerm *end = term + incompatibility->count;
    while (term < end && term->variable != variable)
        term++;
    if (term < end) {
        pw_value_set_replace(&term->values, pw_value_set_intersection(term->values, values));
        g_free(values);
    } else if (pw_value_set_is_everything(values)) {
        g_free(values);
    } else {
        *end = (PwTerm){variable, values};
        incompatibility->count++;
    }
}

static Incompatibility *new_incompatibility(unsigned room)
{
    return g_malloc0(sizeof(Incompatibility) + room * sizeof(PwTerm));
}

static void add_incompatibility(PwPubGrub *pubgrub, Incompatibility *incompatibility)
{
    g_ptr_array_add(pubgrub->incompatibilities, incompatibility);
    for (unsigned i = 0; i < incompatibility->count; i++)
        g_ptr_array_add(incompatibility->terms[i].variable->active, incompatibility);
}

void pw_pubgrub_forbid(PwPubGrub *pubgrub, const PwTerm *terms, unsigned count, void *fact)
{
    Incompatibility *incompatibility = new_incompatibility(count);
    incompatibility->fact = fact;
    for (unsigned i = 0; i < count; i++)
        add_term(incompatibility, terms[i].variable, terms[i].values);
    add_incompatibility(pubgrub, incompatibility);
    g_queue_push_tail(&pubgrub->fresh, incompatibility);
}

void pw_pubgrub_revisit(PwPubGrub *pubgrub, PwVariable *variable)
{
    if (!variable->is_queued)
        g_queue_push_tail(&pubgrub->changed, variable);
    variable->is_queued = true;
}

static void assign(PwPubGrub *pubgrub, PwVariable *variable, PwValueSet *allowed,
                   Incompatibility *cause)
{
    g_ptr_array_add(pubgrub->assigned, variable);
    Assignment assignment = {allowed, cause, pw_pubgrub_level(pubgrub), pubgrub->assigned->len};
    g_array_append_val(variable->assignments, assignment);
    pw_pubgrub_revisit(pubgrub, variable);
}

void pw_pubgrub_decide_nothing(PwPubGrub *pubgrub)
{
    g_ptr_array_add(pubgrub->set_aside, NULL);
    pubgrub->steps++;
}

void pw_pubgrub_decide(PwPubGrub *pubgrub, PwVariable *variable, unsigned value)
{
    pw_pubgrub_decide_nothing(pubgrub);
    assign(pubgrub, variable, pw_value_set_range(value, value + 1), NULL);
}

void pw_pubgrub_backtrack(PwPubGrub *pubgrub, unsigned level)
{
    for (GPtrArray *assigned = pubgrub->assigned; assigned->len;) {
        PwVariable *variable = g_ptr_array_index(assigned, assigned->len - 1);
        if (last_assignment(variable)->level <= level)
            break;
        g_array_set_size(variable->assignments, variable->assignments->len - 1);
        g_ptr_array_remove_index(assigned, assigned->len - 1);
    }
    for (unsigned undone = level + 1; undone < pubgrub->set_aside->len; undone++) {
        const GArray *set_aside = g_ptr_array_index(pubgrub->set_aside, undone);
        for (unsigned i = 0; set_aside && i < set_aside->len; i++) {
            const SetAside *one = &g_array_index(set_aside, SetAside, i);
            if (one->variable)
                g_ptr_array_add(one->variable->active, one->incompatibility);
            else
                g_queue_push_tail(&pubgrub->fresh, one->incompatibility);
        }
    }
    g_ptr_array_set_size(pubgrub->set_aside, (int)level + 1);
}

static bool is_disjoint(const PwValueSet *a, const PwValueSet *b)
{
    return !pw_value_set_intersects(a, b);
}

/* The first assignment whose values pass `test` against the term's. The last one must. */
static const Assignment *first_that(const PwTerm *term,
                                    bool (*test)(const PwValueSet *, const PwValueSet *))
{
    unsigned start = 0;
    for (unsigned end = term->variable->assignments->len - 1; start < end;) {
        unsigned middle = start + (end - start) / 2;
        if (test(assignment_at(term->variable, middle)->allowed, term->values))
            end = middle;
        else
            start = middle + 1;
    }
    return assignment_at(term->variable, start);
}

/* The assignment since which a term that holds has held. */
static const Assignment *satisfier(const PwTerm *term)
{
    return first_that(term, pw_value_set_is_subset);
}

/* The level since which the terms on all other variables have held. */
static unsigned level_without(const Incompatibility *incompatibility, const PwVariable *variable)
{
    unsigned level = 0;
    for (unsigned i = 0; i < incompatibility->count; i++)
        if (incompatibility->terms[i].variable != variable)
            level = MAX(level, satisfier(&incompatibility->terms[i])->level);
    return level;
}

unsigned pw_pubgrub_level_to_blame(const PwVariable *variable, unsigned value)
{
    g_autoptr(PwValueSet) one = pw_value_set_range(value, value + 1);
    const Assignment *removal = first_that(&(PwTerm){(PwVariable *)variable, one}, is_disjoint);
    return removal->cause ? level_without(removal->cause, variable) : removal->level;
}

static const PwTerm *latest_term(const Incompatibility *incompatibility)
{
    const PwTerm *latest = NULL;
    unsigned time = 0;
    for (unsigned i = 0; i < incompatibility->count; i++) {
        unsigned since = satisfier(&incompatibility->terms[i])->time;
        latest = since > time ? &incompatibility->terms[i] : latest;
        time = MAX(time, since);
    }
    return latest;
}

/* The rule of resolution: with the other terms of both, `pivot` can be in neither's set. */
static Incompatibility *resolve(const Incompatibility *a, const Incompatibility *b,
                                PwVariable *pivot)
{
    Incompatibility *result = new_incompatibility(a->count + b->count);
    PwValueSet *either = pw_value_set_range(0, 0);
    for (unsigned i = 0; i < a->count + b->count; i++) {
        const PwTerm *term = i < a->count ? &a->terms[i] : &b->terms[i - a->count];
        if (term->variable == pivot)
            pw_value_set_replace(&either, pw_value_set_union(either, term->values));
        else if (i < a->count)
            result->terms[result->count++] =
                (PwTerm){term->variable, pw_value_set_copy(term->values)};
        else
            add_term(result, term->variable, pw_value_set_copy(term->values));
    }
    add_term(result, pivot, either);
    return result;
}

/* Replaces the latest term of `conflict` by its causes until one decision fewer leaves just one
 * term open. Keeps the result, and goes back to where it rules that term out. */
static void learn(PwPubGrub *pubgrub, Incompatibility *conflict)
{
    g_autoptr(GPtrArray) derived = g_ptr_array_new();
    g_ptr_array_add(derived, conflict);
    Incompatibility *learned = conflict;
    for (const PwTerm *term; (term = latest_term(learned));) {
        pubgrub->steps += learned->count;
        const Assignment *latest = satisfier(term);
        unsigned level = level_without(learned, term->variable);
        if (level < latest->level) {
            bool is_far = latest->level - level > LONGEST_BACKJUMP;
            pw_pubgrub_backtrack(pubgrub, is_far ? latest->level - 1 : level);
            break;
        }
        g_ptr_array_add(derived, latest->cause);
        Incompatibility *next = resolve(learned, latest->cause, term->variable);
        if (learned != conflict)
            free_incompatibility(learned);
        learned = next;
    }
    if (learned != conflict) {
        learned->derived = g_steal_pointer(&derived);
        add_incompatibility(pubgrub, learned);
    }
    pubgrub->failure = learned->count ? NULL : learned;
    g_queue_push_head(&pubgrub->fresh, learned);
}

typedef enum {
    UNDECIDED, /* several terms may still go either way */
    HARMLESS,  /* a term cannot hold */
    VIOLATED,  /* all hold */
} Standing;

/* If all terms but one hold, rules that one out. For HARMLESS, `false_term` cannot hold. */
static Standing examine(PwPubGrub *pubgrub, Incompatibility *incompatibility,
                        const PwTerm **false_term)
{
    unsigned open = 0;
    for (unsigned i = 0; i < incompatibility->count; i++) {
        const PwTerm *term = &incompatibility->terms[i];
        const PwValueSet *allowed = pw_pubgrub_allowed(term->variable);
        pubgrub->steps++;
        if (pw_value_set_is_subset(allowed, term->values))
            continue;
        *false_term = term;
        if (is_disjoint(allowed, term->values))
            return HARMLESS;
        open++;
    }
    if (open != 1)
        return open ? UNDECIDED : VIOLATED;
    PwVariable *variable = (*false_term)->variable;
    assign(pubgrub, variable,
           pw_value_set_difference(pw_pubgrub_allowed(variable), (*false_term)->values),
           incompatibility);
    return HARMLESS;
}

/* Level 0 is never undone. */
static void set_aside(PwPubGrub *pubgrub, unsigned level, SetAside one)
{
    GArray **array = (GArray **)&g_ptr_array_index(pubgrub->set_aside, level);
    if (level && !*array)
        *array = g_array_new(false, false, sizeof one);
    if (level)
        g_array_append_val(*array, one);
}

/* A fact that comes late leads to a conclusion that is undone too soon. It is drawn again
 * each time that the search has come half the way back, so it soon reaches its own level. */
static Standing examine_fresh(PwPubGrub *pubgrub, Incompatibility *incompatibility)
{
    unsigned time = pubgrub->assigned->len;
    const PwTerm *false_term = NULL;
    Standing standing = examine(pubgrub, incompatibility, &false_term);
    if (pubgrub->assigned->len == time || !false_term || !incompatibility->fact)
        return standing;
    unsigned now = pw_pubgrub_level(pubgrub);
    unsigned since = level_without(incompatibility, false_term->variable);
    if (since < now)
        set_aside(pubgrub, (since + now) / 2 + 1, (SetAside){NULL, incompatibility});
    return standing;
}

/* Returns an incompatibility that is violated, or NULL. The newest go first: they say the most. */
static Incompatibility *examine_variable(PwPubGrub *pubgrub, PwVariable *variable)
{
    variable->is_queued = false;
    for (unsigned i = variable->active->len; i-- > 0;) {
        Incompatibility *incompatibility = g_ptr_array_index(variable->active, i);
        const PwTerm *false_term = NULL;
        Standing standing = examine(pubgrub, incompatibility, &false_term);
        if (standing == VIOLATED)
            return incompatibility;
        /* Otherwise each version that is tried would look again at all those before it. */
        if (standing == HARMLESS)
            set_aside(pubgrub, first_that(false_term, is_disjoint)->level,
                      (SetAside){variable, g_ptr_array_steal_index_fast(variable->active, i)});
    }
    return NULL;
}

PwPubGrubState pw_pubgrub_propagate(PwPubGrub *pubgrub, guint64 most_steps)
{
    while (!pubgrub->failure && (pubgrub->fresh.length || pubgrub->changed.length)) {
        if (pubgrub->steps > most_steps)
            return PW_PUBGRUB_OUT_OF_STEPS;
        Incompatibility *conflict = g_queue_pop_head(&pubgrub->fresh);
        if (!conflict)
            conflict = examine_variable(pubgrub, g_queue_pop_head(&pubgrub->changed));
        else if (examine_fresh(pubgrub, conflict) != VIOLATED)
            conflict = NULL;
        if (conflict)
            learn(pubgrub, conflict);
    }
    return pubgrub->failure ? PW_PUBGRUB_UNSOLVABLE : PW_PUBGRUB_CONSISTENT;
}

GPtrArray *pw_pubgrub_proof(PwPubGrub *pubgrub)
{
    const GPtrArray *all = pubgrub->incompatibilities;
    pubgrub->failure->in_proof = true;
    /* What an incompatibility was derived from is older than it. */
    for (unsigned i = all->len; i-- > 0;) {
        const Incompatibility *one = g_ptr_array_index(all, i);
        for (unsigned j = 0; one->in_proof && one->derived && j < one->derived->len; j++)
            ((Incompatibility *)g_ptr_array_index(one->derived, j))->in_proof = true;
    }
    GPtrArray *facts = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const Incompatibility *one = g_ptr_array_index(all, i);
        if (one->in_proof && one->fact)
            g_ptr_array_add(facts, one->fact);
    }
    return facts;
}
