#include "resolve/universal.h"

#include "model/target_markers.h"
#include "resolve/chooser.h"

/* Releases to try, in search of one that goes with the versions in the plan. */
#define MOST_RELEASES_TRIED 10

/* A requirement that may apply from one minor version of Python on. */
typedef struct {
    const PwRequirement *requirement;
    unsigned minor;
    const PwPin *pin;      /* at the top of the chain */
    PwEntry *parent;       /* NULL for the pin itself */
    PwPlanNode *node;      /* of what has the requirement */
    const PwPinList *list; /* of the pin */
} Demand;

typedef struct {
    PwPlan *plan;
    const PwResolveContext *context;
    PwChooser *chooser; /* its targets are one platform with each of `minors` */
    PwMinors minors;
    GArray *demands;
    GHashTable *nodes; /* "FILENAME EXTRA MINOR" to the PwPlanNode of its requirements */
    GHashTable *added; /* the PwEntry that are in the plan only for this */
} Walk;

static PwTargetEval *focus(const Walk *walk, unsigned minor)
{
    pw_target_eval_focus(walk->chooser->eval, pw_target_set_range(minor - walk->minors.first, 1),
                         PW_LATEST_PATCH);
    return walk->chooser->eval;
}

/* The first Python from `minor` on that the file's Requires-Python admits; else 0. */
static unsigned first_admitted(const Walk *walk, PwFile *file, unsigned minor)
{
    for (; minor <= walk->minors.last; minor++)
        if (!pw_target_eval_python_misfit(focus(walk, minor), file))
            return minor;
    return 0;
}

static unsigned first_applying(const Walk *walk, const PwRequirement *requirement,
                               const char *extra, unsigned minor)
{
    const PwMarker *marker = requirement->marker;
    if (*extra && !(marker && pw_marker_mentions_extra(marker)))
        return 0;
    return pw_targets_first_minor(walk->context->config->targets, marker,
                                  (const char *[]){extra, NULL}, minor);
}

static PwPlanNode *new_node(const Walk *walk)
{
    PwPlanNode *node = pw_plan_node_new();
    g_ptr_array_add(walk->plan->nodes, node);
    return node;
}

static void follow_extra(const Walk *walk, const Demand *demand, PwEntry *entry, const char *extra,
                         unsigned minor)
{
    g_autofree char *key = g_strdup_printf("%s %s %u", entry->name->text, extra, minor);
    PwPlanNode *known = g_hash_table_lookup(walk->nodes, key), *node = known ?: new_node(walk);
    pw_plan_node_add_child(demand->node, node);
    if (known)
        return;
    g_hash_table_insert(walk->nodes, g_steal_pointer(&key), node);
    if (g_hash_table_contains(walk->added, entry))
        g_ptr_array_add(node->filenames, pw_filename_ref(entry->name));
    PW_FOREACH(const PwRequirement, requirement, entry->file->metadata->requires) {
        Demand next = {requirement, first_applying(walk, requirement, extra, minor),
                       demand->pin, entry,
                       node,        demand->list};
        if (next.minor && !requirement->url)
            g_array_append_val(walk->demands, next);
    }
}

static void follow(const Walk *walk, const Demand *demand, PwEntry *entry, unsigned minor)
{
    follow_extra(walk, demand, entry, "", minor);
    for (char **extra = demand->requirement->extras; *extra; extra++)
        follow_extra(walk, demand, entry, *extra, minor);
}

/* A locker may take any release that matches, so all are followed. False unless one admits the
 * demand's first Python. */
static bool follow_planned(const Walk *walk, const Demand *demand)
{
    bool is_met = false;
    PwEntry *previous = NULL;
    PW_FOREACH(PwEntry, entry, pw_index_project(walk->plan->files, demand->requirement->project)) {
        unsigned minor = pw_filename_matches(entry->name, demand->requirement)
                             ? first_admitted(walk, entry->file, demand->minor)
                             : 0;
        is_met |= minor == demand->minor;
        if (!minor ||
            (previous && pw_filename_same_release(previous->name, entry->name) &&
             pw_metadata_same_requirements(previous->file->metadata, entry->file->metadata)))
            continue;
        follow(walk, demand, entry, minor);
        previous = entry;
    }
    return is_met;
}

/* By its tags, on whatever platform. */
static bool is_for_python(const Walk *walk, const PwFilename *name, unsigned minor)
{
    const PwTargets *targets = walk->chooser->eval->targets;
    g_autofree char *tags =
        g_strdup_printf("%.*s-%s", (int)(strrchr(name->tags, '-') - name->tags), name->tags,
                        pw_platform_text(pw_targets_platform(targets, 0)));
    return pw_tags_run_on(tags, pw_targets_platform(targets, 0),
                          pw_targets_python(targets, minor - walk->minors.first));
}

static bool is_usable(const Walk *walk, const PwCandidate *candidate, unsigned minor)
{
    if (candidate->real)
        return true;
    return pw_filename_is_wheel(candidate->file->name)
               ? is_for_python(walk, candidate->file->name, minor)
               : walk->context->config->sdists;
}

/* A wheel goes before an sdist, which a locker may have to build. An unknown size counts as huge.
 */
static bool is_cheaper(const PwCandidate *a, const PwCandidate *b)
{
    if (a->real || b->real || !a->entry != !b->entry)
        return a->entry && !b->entry;
    if (pw_filename_is_wheel(a->file->name) != pw_filename_is_wheel(b->file->name))
        return pw_filename_is_wheel(a->file->name);
    return (guint64)a->file->size < (guint64)b->file->size;
}

/* The cheapest file of each release, best release first, and the published ones before all. */
static GPtrArray *shortlist(const Walk *walk, const GPtrArray *candidates, unsigned minor)
{
    GPtrArray *files = g_ptr_array_new();
    unsigned published = 0;
    for (unsigned i = 0; i < candidates->len;) {
        PwCandidate *best = NULL;
        const PwVersion *version = ((PwCandidate *)g_ptr_array_index(candidates, i))->version;
        for (; i < candidates->len; i++) {
            PwCandidate *candidate = g_ptr_array_index(candidates, i);
            if (pw_version_compare(candidate->version, version) != 0)
                break;
            if ((!best || is_cheaper(candidate, best)) && is_usable(walk, candidate, minor))
                best = candidate;
        }
        if (best)
            g_ptr_array_insert(files, best->entry ? (int)published++ : -1, best);
    }
    return files;
}

static bool goes_with_plan(const Walk *walk, PwFile *file, unsigned minor)
{
    PW_FOREACH(const PwRequirement, requirement, file->metadata->requires) {
        if (!pw_index_project(walk->plan->files, requirement->project) ||
            !first_applying(walk, requirement, "", minor))
            continue;
        g_autoptr(PwEntryArray) matching = pw_index_matching(walk->plan->files, requirement);
        if (!matching->len)
            return false;
    }
    return true;
}

/* Ready with a NULL candidate if there is none. */
static PwReadiness choose(const Walk *walk, const Demand *demand, unsigned minor,
                          PwCandidate **chosen)
{
    g_autoptr(PwPin) asked = pw_pin_new(demand->requirement, demand->pin->place);
    g_autoptr(GPtrArray) dependencies = pw_dependency_array_new();
    g_ptr_array_add(dependencies,
                    pw_dependency_for_pin(demand->parent ? asked : demand->pin, false));
    PW_FOREACH(const PwPin, bound, demand->list->constraints)
        if (g_str_equal(bound->requirement->project, demand->requirement->project) &&
            first_applying(walk, bound->requirement, "", minor) == minor)
            g_ptr_array_add(dependencies, pw_dependency_for_pin(bound, true));
    g_auto(PwChoices) choices = {0};
    focus(walk, minor);
    PwReadiness readiness = pw_chooser_choose(walk->chooser, dependencies, &choices);
    if (readiness != PW_READY)
        return readiness;
    g_autoptr(GPtrArray) files = shortlist(walk, choices.candidates, minor);
    for (unsigned i = 0; i < MIN(files->len, MOST_RELEASES_TRIED); i++) {
        PwCandidate *candidate = g_ptr_array_index(files, i);
        readiness = pw_candidates_prepare(walk->chooser->known, candidate);
        if (readiness != PW_READY)
            return readiness;
        bool fits = goes_with_plan(walk, candidate->file, minor);
        *chosen = fits || !*chosen ? candidate : *chosen;
        if (fits)
            break;
    }
    return PW_READY;
}

static void take(const Walk *walk, const Demand *demand, const PwCandidate *chosen, unsigned minor)
{
    PwPlan *plan = walk->plan;
    PwEntry *entry = pw_index_find(plan->files, chosen->file->name);
    if (!entry) {
        pw_plan_add_candidate(plan, chosen);
        entry = pw_index_find(plan->files, chosen->file->name);
        g_hash_table_add(walk->added, (void *)entry);
        const PwFilename *parent = demand->parent ? demand->parent->name : NULL;
        pw_reasons_add(plan->reasons,
                       &(PwReason){.project = entry->name->project,
                                   .version = (char *)pw_version_text(entry->name->version),
                                   .requirement = demand->requirement->text,
                                   .place = parent ? NULL : demand->pin->place,
                                   .parent_project = parent ? parent->project : NULL,
                                   .parent_version =
                                       parent ? (char *)pw_version_text(parent->version) : NULL});
    }
    follow(walk, demand, entry, minor);
}

static void report(const Walk *walk, const Demand *demand, PwReadiness readiness)
{
    PwCandidates *known = walk->chooser->known;
    g_autofree char *parent =
        demand->parent ? pw_filename_release_text(demand->parent->name) : NULL;
    bool is_fault = readiness == PW_FAILED;
    pw_candidates_warn(
        known, is_fault ? known->failure_code : PW_PROBLEM_NOT_UNIVERSAL,
        demand->requirement->project,
        pw_candidates_text(known, "%s: %s needs %s on another platform or Python\n%s",
                           demand->pin->place, parent ?: "the list", demand->requirement->text,
                           is_fault ? known->failure
                                    : "upstream has no wheel of it that may be taken, so `uv lock` "
                                      "and `poetry lock` can fail"));
}

static void meet(const Walk *walk, const Demand *demand)
{
    if (follow_planned(walk, demand))
        return;
    PwCandidate *chosen = NULL;
    PwReadiness readiness = PW_READY;
    unsigned minor = demand->minor;
    /* A lock's entry no longer tells for which Pythons it is. */
    for (; minor <= walk->minors.last; minor++)
        if ((readiness = choose(walk, demand, minor, &chosen)) != PW_READY || chosen)
            break;
    if (readiness == PW_READY && chosen)
        take(walk, demand, chosen, minor);
    else if (readiness != PW_PENDING && pw_context_has_upstream(walk->context))
        report(walk, demand, readiness);
}

static PwTargets *targets_for(PwMinors minors)
{
    g_autoptr(GPtrArray) pythons = g_ptr_array_new_with_free_func(g_free);
    for (unsigned minor = minors.first; minor <= minors.last; minor++)
        g_ptr_array_add(pythons, g_strdup_printf("3.%u", minor));
    g_ptr_array_add(pythons, NULL);
    return pw_targets_new((const char *[]){"win_amd64", NULL}, (const char **)pythons->pdata, NULL);
}

static void add_roots(const Walk *walk)
{
    PW_FOREACH_VALUE(const PwOutcome, outcome, walk->plan->outcomes) {
        const PwPin *pin = outcome->pin;
        unsigned minor = first_applying(walk, pin->requirement, "", 0);
        /* What the pin got for its targets decides from which Python on it counts. */
        if (minor && outcome->newest && pw_specifier_exact(pin->requirement->specifier))
            minor = first_admitted(walk, outcome->newest->file, minor);
        if (outcome->failed || !minor ||
            (pin->only && !(outcome->newest && pw_context_has_upstream(walk->context))))
            continue;
        Demand demand = {pin->requirement, minor, pin, NULL, new_node(walk), outcome->list};
        g_ptr_array_add(outcome->roots, demand.node);
        g_array_append_val(walk->demands, demand);
    }
}

void pw_plan_add_universal(PwPlan *plan, const PwResolveContext *context)
{
    if (!context->config->universal || !context->config->dependencies)
        return;
    PwMinors minors = pw_targets_minors(context->config->targets);
    g_autoptr(PwTargets) targets = targets_for(minors);
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, context->guiding_pins ?: plan->lists);
    pw_target_eval_free(chooser->eval);
    chooser->eval = pw_target_eval_new(targets);
    chooser->toolkit = chooser->index_toolkit;
    chooser->takes_any_file = true;
    g_autoptr(GArray) demands = g_array_new(false, false, sizeof(Demand));
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    const Walk walk = {plan, context, chooser, minors, demands, nodes, added};
    add_roots(&walk);
    for (unsigned i = 0; i < demands->len; i++) {
        Demand demand = g_array_index(demands, Demand, i);
        meet(&walk, &demand);
    }
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwProblem, problem, plan->problems)
        g_hash_table_add(said, problem->message);
    PW_FOREACH(const PwProblem, problem, chooser->known->warnings)
        if (!g_hash_table_contains(said, problem->message))
            pw_problems_add_copy(plan->problems, problem, plan->files->name);
}
