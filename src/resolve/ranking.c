#include "resolve/ranking.h"

#define NOWHERE G_MAXUINT

typedef struct {
    GPtrArray *candidates; /* PwCandidate, best first */
    /* A segment tree over `count` values from `first` on. Leaf `count + i` is the position of value
     * `first + i` among the candidates, and every other node the lower of its two children. */
    unsigned first, count;
    unsigned *positions;
} Ranking;

static void free_ranking(void *data)
{
    Ranking *ranking = data;
    g_ptr_array_unref(ranking->candidates);
    g_free(ranking->positions);
    g_free(ranking);
}

static Ranking *new_ranking(const PwDomain *domain, GPtrArray *candidates)
{
    g_autofree unsigned *values = g_new(unsigned, candidates->len);
    unsigned first = NOWHERE;
    unsigned last = 0;
    for (unsigned i = 0; i < candidates->len; i++) {
        values[i] = pw_domain_value(domain, g_ptr_array_index(candidates, i));
        first = MIN(first, values[i]);
        last = MAX(last, values[i]);
    }
    unsigned count = candidates->len ? last - first + 1 : 0;
    unsigned *positions = g_new(unsigned, 2 * (gsize)count);
    for (unsigned i = 0; i < count; i++)
        positions[count + i] = NOWHERE;
    for (unsigned i = 0; i < candidates->len; i++)
        positions[count + values[i] - first] = i;
    for (gsize i = count; i-- > 1;)
        positions[i] = MIN(positions[2 * i], positions[2 * i + 1]);
    Ranking ranking = {g_ptr_array_ref(candidates), count ? first : 0, count, positions};
    return g_memdup2(&ranking, sizeof ranking);
}

static unsigned leaf_of(const Ranking *ranking, unsigned value)
{
    return ranking->count + MIN(MAX(value, ranking->first) - ranking->first, ranking->count);
}

static unsigned best_position(const Ranking *ranking, const PwValueSet *values)
{
    unsigned best = NOWHERE;
    for (unsigned i = 0; i < values->count; i += 2) {
        unsigned start = leaf_of(ranking, values->bounds[i]);
        unsigned end = leaf_of(ranking, values->bounds[i + 1]);
        for (; start < end; start = (start + 1) / 2, end /= 2) {
            best = start % 2 ? MIN(best, ranking->positions[start]) : best;
            best = end % 2 ? MIN(best, ranking->positions[end - 1]) : best;
        }
    }
    return best;
}

/* What the chooser gives for the project's bare name. NULL unless that is ready. */
static const Ranking *find_ranking(PwChooser *chooser, PwDomain *domain, const PwDependency *first,
                                   bool prereleases, PwReadiness *readiness)
{
    g_autofree char *key =
        g_strdup_printf("%s %d %d %d %p", domain->project, !first->parent, chooser->shuns_young,
                        prereleases, (const void *)chooser->toolkit);
    Ranking *ranking = pw_target_eval_recall(chooser->eval, key);
    if (ranking)
        return ranking;
    g_autoptr(PwRequirement) name = pw_requirement_parse(domain->project, NULL);
    PwDependency bare = *first;
    bare.requirement = name;
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new();
    g_ptr_array_add(dependencies, &bare);

    g_auto(PwChoices) choices = {0};
    PwTargetSet alike = pw_target_eval_start_result(chooser->eval);
    bool list_has_prereleases = chooser->prereleases;
    chooser->prereleases = prereleases;
    *readiness = pw_chooser_choose(chooser, dependencies, &choices);
    chooser->prereleases = list_has_prereleases;
    pw_domain_update(domain, chooser);
    ranking = *readiness == PW_READY ? new_ranking(domain, choices.candidates) : NULL;
    pw_target_eval_keep_result(chooser->eval, alike, key, ranking, free_ranking);
    return ranking;
}

/* An exact version, a file or hashes narrow the chooser's work by themselves, and change its rules.
 */
static bool is_special(const PwDependency *dependency)
{
    return pw_specifier_exact(dependency->requirement->specifier) || dependency->hashes ||
           (!dependency->parent && dependency->pin->only);
}

static PwReadiness find_in_rankings(PwChooser *chooser, PwDomain *domain, const PwQuery *query,
                                    PwRanked *ranked)
{
    const PwDependency *first = NULL;
    bool prereleases = chooser->prereleases;
    PW_FOREACH(const PwDependency, dependency, query->dependencies) {
        if (is_special(dependency) || pw_chooser_is_own_pin(chooser, dependency))
            return PW_READY;
        first = first || dependency->is_constraint ? first : dependency;
        prereleases |= pw_specifier_names_prerelease(dependency->requirement->specifier);
    }
    PwReadiness readiness = PW_READY;
    for (bool is_last = false; first && !is_last; prereleases = true) {
        const Ranking *ranking = find_ranking(chooser, domain, first, prereleases, &readiness);
        if (!ranking)
            break;
        bool had_finals = ranked->are_possible;
        pw_ranked_clear(ranked);
        *ranked =
            (PwRanked){g_ptr_array_ref(ranking->candidates), best_position(ranking, query->allowed),
                       best_position(ranking, query->matching) != NOWHERE, had_finals};
        is_last =
            prereleases || (query->is_uv ? ranked->position != NOWHERE : ranked->are_possible);
    }
    return readiness;
}

static PwReadiness ask_chooser(PwChooser *chooser, PwDomain *domain, const PwQuery *query,
                               PwRanked *ranked)
{
    g_auto(PwChoices) choices = {0};
    PwReadiness readiness = pw_chooser_choose(chooser, query->dependencies, &choices);
    pw_domain_update(domain, chooser);
    GPtrArray *candidates = choices.candidates;
    /* The chooser gives yanked files only where there are no others. */
    if (query->is_uv && candidates->len &&
        ((const PwCandidate *)g_ptr_array_index(candidates, 0))->yanked &&
        !pw_dependencies_pin_exactly(query->dependencies))
        g_ptr_array_set_size(candidates, 0);
    unsigned position = 0;
    while (readiness == PW_READY && position < candidates->len &&
           !pw_value_set_contains(query->allowed,
                                  pw_domain_value(domain, g_ptr_array_index(candidates, position))))
        position++;
    pw_ranked_clear(ranked);
    *ranked = (PwRanked){g_ptr_array_ref(candidates), position, candidates->len > 0, false};
    return readiness;
}

void pw_ranked_clear(PwRanked *ranked)
{
    g_clear_pointer(&ranked->candidates, g_ptr_array_unref);
}

PwReadiness pw_ranking_find(PwChooser *chooser, PwDomain *domain, const PwQuery *query,
                            PwRanked *ranked)
{
    *ranked = (PwRanked){0};
    PwReadiness readiness = find_in_rankings(chooser, domain, query, ranked);
    pw_domain_update(domain, chooser);
    /* Where nothing ordinary matches, the chooser may know a last resort, such as another name. */
    return readiness == PW_READY && !ranked->are_possible
               ? ask_chooser(chooser, domain, query, ranked)
               : readiness;
}
