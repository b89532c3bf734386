#include "resolve/chooser.h"

#include "base/groups.h"
#include "model/naming.h"
#include "resolve/cooldown.h"
#include "resolve/pinned_files.h"
#include "resolve/preference.h"
#include "resolve/toolkit.h"

/* The dependencies on one project, taken together. */
typedef struct {
    const char *project;
    const GPtrArray *dependencies;
    const PwVersion *exact;
    const PwVersion *newest_own; /* the one version that a pin of an own project means, or NULL */
    PwFile *only;
    bool is_pinned, is_pinned_exactly, wants_prereleases;
    bool under_other_name; /* then hashes are checked later, once the alias has its own */
} Demand;

static void note_guide(PwChooser *chooser, const PwPin *pin)
{
    g_autofree char *family = pw_chooser_family(chooser, pin->requirement->project);
    pw_groups_add(chooser->pins_by_family, family, pin);
    if (pin->hashes)
        pw_groups_add(chooser->hashed_pins, pin->requirement->project, pin);
    if (!chooser->index_toolkit && g_str_equal(pin->requirement->project, PW_TOOLKIT_PROJECT))
        chooser->index_toolkit = pin;
}

PwChooser *pw_chooser_new(const PwResolveContext *context, const GPtrArray *guiding_pins)
{
    PwChooser *chooser = g_new0(PwChooser, 1);
    chooser->known = pw_candidates_new(context);
    chooser->eval = pw_target_eval_new(context->config->targets);
    chooser->pins_by_family = pw_groups_new();
    chooser->hashed_pins = pw_groups_new();
    PW_FOREACH(const PwPinList, list, guiding_pins) {
        const GPtrArray *pins = list->pins;
        PW_FOREACH(const PwPin, pin, pins)
            if (!pin->only)
                note_guide(chooser, pin);
    }
    return chooser;
}

void pw_chooser_free(PwChooser *chooser)
{
    pw_candidates_free(chooser->known);
    pw_target_eval_free(chooser->eval);
    g_hash_table_unref(chooser->pins_by_family);
    g_hash_table_unref(chooser->hashed_pins);
    g_free(chooser);
}

char *pw_chooser_other_name(const PwChooser *chooser, const char *project)
{
    const PwResolveContext *context = chooser->known->context;
    return pw_context_has_upstream(context)
               ? pw_naming_other_name(context->mirror->renames, context->config->cuda.major,
                                      project)
               : NULL;
}

void pw_choices_clear(PwChoices *choices)
{
    g_clear_pointer(&choices->candidates, g_ptr_array_unref);
}

static Demand merge_dependencies(const PwChooser *chooser, const GPtrArray *dependencies)
{
    Demand demand = {.dependencies = dependencies, .wants_prereleases = chooser->prereleases};
    PW_FOREACH(const PwDependency, dependency, dependencies) {
        const PwSpecifier *specifier = dependency->requirement->specifier;
        demand.project = dependency->requirement->project;
        demand.exact = demand.exact ? demand.exact : pw_specifier_exact(specifier);
        demand.wants_prereleases |= pw_specifier_names_prerelease(specifier);
        demand.is_pinned |= !dependency->parent && !dependency->is_constraint;
        demand.is_pinned_exactly |= !dependency->parent && pw_specifier_exact(specifier);
        if (!dependency->parent && dependency->pin->only)
            demand.only = dependency->pin->only;
    }
    return demand;
}

static bool version_fits(const Demand *demand, const PwCandidate *candidate)
{
    PW_FOREACH(const PwDependency, dependency, demand->dependencies)
        if (!pw_specifier_contains(dependency->requirement->specifier, candidate->version))
            return false;
    if (demand->newest_own && pw_version_compare(candidate->version, demand->newest_own) != 0)
        return false;
    if (demand->only && !g_str_equal(demand->only->name->text, candidate->file->name->text))
        return false;
    return !pw_naming_is_placeholder(candidate->file->name) ||
           (demand->exact && !demand->under_other_name);
}

/* A file that a pin's hashes turn away must not come in as another pin's dependency. */
static bool pinned_hashes_allow(const PwChooser *chooser, const PwCandidate *candidate)
{
    PwFile *file = candidate->file;
    const GPtrArray *pins = g_hash_table_lookup(chooser->hashed_pins, file->name->project);
    bool is_covered = false;
    PW_FOREACH(const PwPin, pin, pins) {
        if (pw_filename_matches(file->name, pin->requirement) &&
            pw_candidate_has_hash(chooser->known->context, candidate, pin->hashes))
            return true;
        is_covered = is_covered || pw_filename_matches(file->name, pin->requirement);
    }
    return !is_covered;
}

static bool hashes_fit(const PwChooser *chooser, const Demand *demand, const PwCandidate *candidate)
{
    const PwResolveContext *context = chooser->known->context;
    if (demand->under_other_name)
        return true;
    PW_FOREACH(const PwDependency, dependency, demand->dependencies)
        if (!dependency->parent && dependency->pin->files
                ? !pw_candidate_is_among(context, candidate, dependency->pin->files)
                : !pw_candidate_has_hash(context, candidate, dependency->hashes))
            return false;
    return demand->is_pinned || pinned_hashes_allow(chooser, candidate);
}

static PwRejection find_rejection(PwChooser *chooser, const Demand *demand,
                                  const PwCandidate *candidate, const char **detail)
{
    const PwResolveContext *context = chooser->known->context;
    PwFile *file = candidate->file;
    if (!version_fits(demand, candidate))
        return PW_REJECTED_VERSION;
    if (!chooser->takes_any_file && !pw_filename_is_wheel(file->name) && !context->config->sdists &&
        pw_context_has_upstream(context))
        return PW_REJECTED_SDIST;
    if (!chooser->takes_any_file && !pw_target_eval_tags_fit(chooser->eval, file))
        return PW_REJECTED_TAGS;
    *detail = pw_target_eval_python_misfit(chooser->eval, file);
    if (*detail)
        return PW_REJECTED_PYTHON;
    const PwPin *blocker = pw_candidate_blocker(candidate, context->blocked);
    if (blocker) {
        *detail = blocker->place;
        return PW_REJECTED_BLOCKED;
    }
    if (context->rules_out_flaws && !demand->is_pinned && !candidate->entry &&
        (*detail = pw_context_denied_flaw(context, candidate->project, candidate->version)))
        return PW_REJECTED_BLOCKED;
    if (pw_error_is(pw_candidate_error(candidate), PW_ERROR_INVALID)) {
        pw_candidates_warn(chooser->known, PW_PROBLEM_BAD_METADATA, candidate->project,
                           pw_candidates_text(chooser->known, "%s\nthat file is left out",
                                              pw_candidate_error(candidate)->message));
        return PW_REJECTED_UNREADABLE;
    }
    if (!hashes_fit(chooser, demand, candidate))
        return PW_REJECTED_HASH;
    bool takes_yanked =
        context->mode == PW_RESOLVE_AS_UV ? demand->is_pinned_exactly : demand->exact != NULL;
    return candidate->yanked && !takes_yanked ? PW_REJECTED_YANKED : PW_NOT_REJECTED;
}

static void note_rejection(PwChoices *choices, PwRejection rejection, const PwCandidate *candidate,
                           const char *detail)
{
    if (rejection > PW_REJECTED_VERSION && rejection >= choices->rejection) {
        choices->rejection = rejection;
        choices->rejected = candidate;
        choices->detail = detail;
    }
}

static bool is_yanked(const PwCandidate *candidate)
{
    return candidate->yanked;
}

static bool is_prerelease(const PwCandidate *candidate)
{
    return pw_version_is_prerelease(candidate->version);
}

/* As pip does, takes candidates of this kind only where there are no others. */
static void keep_as_last_resort(GPtrArray *candidates, bool (*is_of_kind)(const PwCandidate *))
{
    unsigned others = 0;
    for (unsigned i = 0; i < candidates->len; i++)
        if (!is_of_kind(candidates->pdata[i]))
            candidates->pdata[others++] = candidates->pdata[i];
    if (others)
        g_ptr_array_set_size(candidates, (int)others);
}

/* Another accelerator's build is for a demand that nothing else meets on any of the index's
 * targets. It must not stand in where the right build lacks a target, or cannot be installed. */
static bool needs_unsuitable(const PwChooser *chooser, const Demand *demand,
                             const PwProjectCandidates *available)
{
    PW_FOREACH(const PwDependency, dependency, demand->dependencies)
        if (dependency->hashes)
            return true;
    const PwTargets *targets = chooser->known->context->config->targets;
    for (unsigned i = available->candidates->len; i-- > 0;) {
        const PwCandidate *candidate = available->candidates->pdata[i];
        const PwFilename *name = candidate->file->name;
        if (!candidate->is_unsuitable && (!candidate->yanked || demand->exact) &&
            version_fits(demand, candidate) && pw_filename_is_wheel(name) &&
            pw_target_set_any(pw_targets_for_tags(targets, name->tags)))
            return false;
    }
    return true;
}

static PwReadiness choose_from(PwChooser *chooser, const Demand *demand,
                               const PwProjectCandidates *available, PwChoices *choices)
{
    if (available->namesake && demand->is_pinned)
        return pw_candidates_fail_shadowed(chooser->known, available->namesake);
    bool takes_unsuitable =
        available->has_unsuitable && needs_unsuitable(chooser, demand, available);
    const GPtrArray *all = available->candidates;
    for (unsigned i = demand->exact ? pw_candidates_position(available, demand->exact) : 0;
         i < all->len; i++) {
        PwCandidate *candidate = all->pdata[i];
        /* Only a version's local builds follow it among the matches of "==". */
        if (demand->exact && pw_version_compare_public(candidate->version, demand->exact) > 0)
            break;
        if (candidate->is_unsuitable && !takes_unsuitable &&
            pw_candidate_origin(candidate) != PW_ORIGIN_LOCAL)
            continue;
        const char *detail = NULL;
        PwRejection rejection = find_rejection(chooser, demand, candidate, &detail);
        if (rejection == PW_NOT_REJECTED)
            g_ptr_array_add(choices->candidates, candidate);
        else
            note_rejection(choices, rejection, candidate, detail);
    }
    if (available->namesake && choices->candidates->len == 0)
        return pw_candidates_fail_shadowed(chooser->known, available->namesake);
    keep_as_last_resort(choices->candidates, is_yanked);
    /* An added nightly comes before a namesake's final release. */
    if (!demand->wants_prereleases && !available->namesake)
        keep_as_last_resort(choices->candidates, is_prerelease);
    pw_cooldown_drop_young(chooser->known->context, choices->candidates,
                           chooser->shuns_young && !demand->is_pinned);
    return pw_preference_sort(chooser, choices->candidates, demand->is_pinned);
}

bool pw_chooser_is_own_pin(const PwChooser *chooser, const PwDependency *dependency)
{
    const PwConfig *mirror = chooser->known->context->mirror;
    return mirror && !dependency->parent && !dependency->is_constraint && !dependency->pin->only &&
           pw_config_owns(mirror, dependency->requirement->project);
}

/* No older build stands in for the newest: its conflict with another pin is to be told. */
static const PwVersion *find_newest_own(PwChooser *chooser, const Demand *demand,
                                        const PwProjectCandidates *available)
{
    if (!demand->is_pinned || demand->is_pinned_exactly)
        return NULL;
    g_autoptr(GPtrArray) pins = g_ptr_array_new();
    bool is_own = false;
    PW_FOREACH(PwDependency, dependency, demand->dependencies) {
        is_own = is_own || pw_chooser_is_own_pin(chooser, dependency);
        if (!dependency->parent)
            g_ptr_array_add(pins, dependency);
    }
    if (!is_own)
        return NULL;
    Demand of_pins = merge_dependencies(chooser, pins);
    const char *detail = NULL;
    for (unsigned i = available->candidates->len; i-- > 0;) {
        const PwCandidate *candidate = g_ptr_array_index(available->candidates, i);
        if (find_rejection(chooser, &of_pins, candidate, &detail) == PW_NOT_REJECTED)
            return candidate->version;
    }
    return NULL;
}

/* Evidence that holds for every version under the other name; a NULL reason if there is none. */
static PwReadiness find_evidence(PwChooser *chooser, const Demand *demand, const char *other,
                                 const char **reason)
{
    if (pw_preference_configured_name(chooser->known->context, demand->project)) {
        *reason = "[renames] says so";
        return PW_READY;
    }
    if (demand->exact) {
        *reason = "the other name has that exact version";
        return PW_READY;
    }
    PwFile *toolkit = NULL;
    PwReadiness readiness = pw_toolkit_find(chooser->known, chooser->toolkit, &toolkit);
    if (pw_toolkit_names(toolkit, other))
        *reason = pw_candidates_text(chooser->known, "%s %s names it", PW_TOOLKIT_PROJECT,
                                     pw_version_text(toolkit->name->version));
    return readiness;
}

static void offer_aliases(PwChooser *chooser, const Demand *demand, const PwProjectCandidates *real,
                          const GPtrArray *releases, const char *reason, PwChoices *choices)
{
    const PwCandidate *previous = NULL;
    PW_FOREACH(const PwCandidate, release, releases) {
        if (!reason && !pw_preference_is_pinned_exactly(chooser, release))
            continue;
        PwCandidate *alias =
            pw_candidates_alias(chooser->known, demand->project, real, release,
                                reason ? reason : "a pin gives that exact version");
        const PwPin *blocker = pw_candidate_blocker(alias, chooser->known->context->blocked);
        if (blocker)
            note_rejection(choices, PW_REJECTED_BLOCKED, alias, blocker->place);
        else if (alias != previous)
            g_ptr_array_add(choices->candidates, alias);
        previous = alias;
    }
}

static PwReadiness choose_renamed(PwChooser *chooser, const Demand *demand, const char *other,
                                  PwChoices *choices)
{
    const PwProjectCandidates *real = NULL;
    const char *reason = NULL;
    PwReadiness readiness = pw_candidates_of(chooser->known, other, &real);
    PwReadiness evidence = find_evidence(chooser, demand, other, &reason);
    if (readiness != PW_READY || evidence != PW_READY)
        return MAX(readiness, evidence);

    Demand renamed = *demand;
    renamed.under_other_name = true;
    g_auto(PwChoices) releases = {.candidates = g_ptr_array_new()};
    readiness = choose_from(chooser, &renamed, real, &releases);
    if (readiness != PW_READY)
        return readiness;
    if (reason)
        note_rejection(choices, releases.rejection, releases.rejected, releases.detail);
    offer_aliases(chooser, demand, real, releases.candidates, reason, choices);
    return PW_READY;
}

PwReadiness pw_chooser_choose(PwChooser *chooser, const GPtrArray *dependencies, PwChoices *choices)
{
    const PwResolveContext *context = chooser->known->context;
    Demand demand = merge_dependencies(chooser, dependencies);
    *choices = (PwChoices){.candidates = g_ptr_array_new()};
    PwEntry *published = demand.only ? pw_index_find(context->published, demand.only->name) : NULL;
    if (published && (published->origin != PW_ORIGIN_UPSTREAM ||
                      !pw_context_has_upstream(context) || context->guiding_pins))
        return choose_from(chooser, &demand,
                           pw_candidates_published(chooser->known, demand.project), choices);

    if (!pw_preference_configured_name(context, demand.project)) {
        const PwProjectCandidates *available = NULL;
        PwReadiness readiness = pw_candidates_of(chooser->known, demand.project, &available);
        if (readiness == PW_READY) {
            demand.newest_own = find_newest_own(chooser, &demand, available);
            readiness = choose_from(chooser, &demand, available, choices);
        }
        /* A version that exists under its own name is never looked for under another. */
        if (readiness != PW_READY || choices->candidates->len ||
            choices->rejection > PW_REJECTED_SDIST)
            return readiness;
    }
    g_autofree char *other = pw_chooser_other_name(chooser, demand.project);
    return other ? choose_renamed(chooser, &demand, other, choices) : PW_READY;
}

PwReadiness pw_chooser_prepare_best(PwChooser *chooser, const PwChoices *choices)
{
    if (!choices->candidates->len)
        return PW_READY;
    g_autoptr(GPtrArray) release = pw_candidates_release_at(choices->candidates, 0);
    return pw_candidates_prepare_release(chooser->known, release);
}

GPtrArray *pw_chooser_constraints(PwChooser *chooser, GHashTable *constraints, const char *project)
{
    GPtrArray *in_force = pw_dependency_array_new();
    const GPtrArray *pins = g_hash_table_lookup(constraints, project);
    PW_FOREACH(const PwPin, pin, pins)
        if (pw_target_eval_marker(chooser->eval, pin->requirement->marker, "") == PW_MARKER_TRUE)
            g_ptr_array_add(in_force, pw_dependency_for_pin(pin, true));
    return in_force;
}
