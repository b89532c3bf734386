#include "resolve/derivation.h"

#include "base/groups.h"
#include "resolve/explain.h"
#include "resolve/facts.h"

#define MOST_CHAINS 8
#define MOST_OTHER_LINES 8
#define MOST_RANGES 3

/* A pin, a constraint, or what the releases of one project need of another. */
typedef struct {
    const PwFact *first;           /* in the order of the search */
    const PwFact *oldest, *newest; /* by the parent's version */
    PwValueSet *parent_values;
    bool varies; /* the requirements are not all the same */
    bool is_shown;
} Step;

typedef struct {
    PwChooser *chooser;
    GPtrArray *steps;
    GHashTable *by_projects;    /* "PARENT PROJECT" to a GPtrArray of Step */
    GHashTable *by_requirement; /* PwRequirement to its Step */
} Derivation;

static void free_step(void *data)
{
    g_free(((Step *)data)->parent_values);
    g_free(data);
}

static const char *text_of(const PwFact *fact)
{
    return fact->dependency->requirement->text;
}

static int compare_parents(const PwFact *a, const PwFact *b)
{
    return pw_version_compare(a->dependency->parent->version, b->dependency->parent->version);
}

static void extend_step(Step *step, const PwFact *fact)
{
    pw_value_set_replace(&step->parent_values,
                         pw_value_set_union(step->parent_values, fact->parent_values));
    step->varies |= !g_str_equal(text_of(fact), text_of(step->first));
    step->oldest = compare_parents(fact, step->oldest) < 0 ? fact : step->oldest;
    step->newest = compare_parents(fact, step->newest) > 0 ? fact : step->newest;
}

/* A second requirement of one release on a project goes into a second step. */
static Step *find_step(const GPtrArray *steps, const PwFact *fact)
{
    PW_FOREACH(Step, step, steps)
        if (!pw_value_set_intersects(step->parent_values, fact->parent_values) &&
            compare_parents(fact, step->oldest) != 0)
            return step;
    return NULL;
}

/* Returns the step if it is new. */
static Step *add_fact(Derivation *derivation, const PwFact *fact)
{
    if (g_hash_table_contains(derivation->by_requirement, fact->dependency->requirement))
        return NULL;
    g_autofree char *key = fact->parent ? g_strjoin(" ", fact->parent->domain.project,
                                                    fact->project->domain.project, NULL)
                                        : NULL;
    Step *known = key ? find_step(g_hash_table_lookup(derivation->by_projects, key), fact) : NULL;
    Step *step = known ? known : g_new(Step, 1);
    if (known) {
        extend_step(step, fact);
    } else {
        *step = (Step){fact,  fact, fact, key ? pw_value_set_copy(fact->parent_values) : NULL,
                       false, false};
        g_ptr_array_add(derivation->steps, step);
    }
    if (key && !known)
        pw_groups_add(derivation->by_projects, key, step);
    g_hash_table_insert(derivation->by_requirement, (void *)fact->dependency->requirement, step);
    return known ? NULL : step;
}

/* "1 to 4, 7" */
static void append_versions(GString *text, const PwDomain *domain, const PwValueSet *values)
{
    unsigned ranges = values->count / 2;
    for (unsigned i = 0; i < ranges; i++) {
        if (ranges > MOST_RANGES && i > 0 && i + MOST_RANGES - 1 < ranges) {
            g_string_append(text, i == 1 ? ", …" : "");
            continue;
        }
        const PwVersion *low = pw_domain_file(domain, values->bounds[2 * (gsize)i])->version;
        const PwVersion *high =
            pw_domain_file(domain, values->bounds[2 * (gsize)i + 1] - 1)->version;
        g_string_append_printf(text, "%s%s", i ? ", " : "", pw_version_text(low));
        if (pw_version_compare(low, high) != 0)
            g_string_append_printf(text, " to %s", pw_version_text(high));
    }
}

/* "sdk 1 to 9 needs core==1 to core==9" */
static void append_step(GString *text, const PwDependency *dependency, void *data)
{
    const Derivation *derivation = data;
    Step *step = g_hash_table_lookup(derivation->by_requirement, dependency->requirement);
    if (step)
        step->is_shown = true;
    if (!step || step->oldest == step->newest) {
        pw_dependency_append_step(text, dependency, NULL);
        return;
    }
    g_string_append_printf(text, "%s ", dependency->parent->project);
    append_versions(text, &step->first->parent->domain, step->parent_values);
    g_string_append_printf(text, " needs %s", text_of(step->oldest));
    if (!g_str_equal(text_of(step->oldest), text_of(step->newest)))
        g_string_append_printf(text, " to %s", text_of(step->newest));
    else if (step->varies)
        g_string_append(text, " or the like");
}

/* The dependencies of the steps on one project so far, if no version meets them all. */
static GPtrArray *find_disjoint(const Derivation *derivation, GHashTable *common,
                                const PwFact *fact)
{
    const PwValueSet *before = g_hash_table_lookup(common, fact->project);
    PwValueSet *values = pw_value_set_intersection(before ? before : fact->values, fact->values);
    g_hash_table_insert(common, fact->project, values);
    if (values->count)
        return NULL;
    GPtrArray *dependencies = g_ptr_array_new();
    PW_FOREACH(const Step, step, derivation->steps)
        if (step->first == fact || (step->first->project == fact->project && fact->values->count))
            g_ptr_array_add(dependencies, step->first->dependency);
    return dependencies;
}

/* Makes the steps, and returns the dependencies (PwDependency) of the first dead end. */
static GPtrArray *read_proof(Derivation *derivation, const GPtrArray *proof)
{
    g_autoptr(GHashTable) common = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GPtrArray *dead_end = NULL;
    const PwFact *last = NULL;
    PW_FOREACH(const PwFact, fact, proof) {
        last = fact->unmet ? last : fact;
        bool is_new_step = !fact->unmet && add_fact(derivation, fact);
        if (!dead_end && is_new_step) {
            dead_end = find_disjoint(derivation, common, fact);
        } else if (!dead_end && fact->unmet && !fact->was_possible) {
            dead_end = g_ptr_array_new();
            g_ptr_array_extend(dead_end, fact->unmet, NULL, NULL);
        }
    }
    if (dead_end)
        return dead_end;
    /* Each requirement can be met, but not by the release that the others led to. */
    dead_end = g_ptr_array_new();
    PW_FOREACH(const Step, step, derivation->steps)
        if (last && step->first->project == last->project)
            g_ptr_array_add(dead_end, step->first->dependency);
    return dead_end;
}

static PwExplanation explain_dead_end(const Derivation *derivation, GPtrArray *dependencies)
{
    const PwRequirement *requirement =
        ((const PwDependency *)g_ptr_array_index(dependencies, 0))->requirement;
    const Step *step = g_hash_table_lookup(derivation->by_requirement, requirement);
    if (step && step->first->is_unmirrorable)
        return pw_explain_unmirrorable(derivation->chooser->known, requirement);
    return pw_explain_no_candidate(derivation->chooser, dependencies);
}

static void append_other_step(Derivation *derivation, GString *details, const Step *step,
                              const char *headline)
{
    g_string_append(details, "\nalso: ");
    append_step(details, step->first->dependency, derivation);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, step->first->dependency);
    if (!step->first->is_unmirrorable && pw_explain_has_candidates(derivation->chooser, alone))
        return;
    PwExplanation cause = explain_dead_end(derivation, alone);
    if (cause.headline != headline)
        g_string_append_printf(details, ", but %.*s%s", (int)strcspn(cause.headline, "\n"),
                               cause.headline, cause.ends_in_targets ? " these targets" : "");
}

PwExplanation pw_derivation_explain(PwChooser *chooser, const GPtrArray *proof)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(free_step);
    g_autoptr(GHashTable) by_projects = pw_groups_new();
    g_autoptr(GHashTable) by_requirement = g_hash_table_new(NULL, NULL);
    Derivation derivation = {chooser, steps, by_projects, by_requirement};
    g_autoptr(GPtrArray) dead_end = read_proof(&derivation, proof);
    PwExplanation explanation = explain_dead_end(&derivation, dead_end);

    g_autoptr(GString) details = g_string_new(explanation.details);
    for (unsigned i = 0; i < dead_end->len; i++) {
        const PwDependency *dependency = g_ptr_array_index(dead_end, i);
        g_autofree char *chain = pw_dependency_describe_chain(dependency, append_step, &derivation);
        if (i < MOST_CHAINS && (dead_end->len > 1 || dependency->via || dependency->is_constraint))
            g_string_append_printf(details, "\n%s", chain);
        explanation.has_chain |= dependency->via != NULL;
    }
    unsigned others = 0;
    PW_FOREACH(const Step, step, steps)
        if (!step->is_shown && others++ < MOST_OTHER_LINES)
            append_other_step(&derivation, details, step, explanation.headline);
    if (others > MOST_OTHER_LINES)
        g_string_append_printf(details, "\nand %u more", others - MOST_OTHER_LINES);
    explanation.details = pw_candidates_text(chooser->known, "%s", details->str);
    return explanation;
}

GPtrArray *pw_derivation_pins(const GPtrArray *proof)
{
    GPtrArray *pins = g_ptr_array_new();
    PW_FOREACH(const PwFact, fact, proof)
        if (fact->dependency && !fact->parent && !fact->dependency->is_constraint)
            g_ptr_array_add(pins, (void *)fact->dependency->pin);
    return pins;
}
