#include "resolve/chooser.h"

#include "base/groups.h"
#include "model/naming.h"
#include "resolve/preference.h"
#include "resolve/toolkit.h"

/* The needs on one project, taken together. */
typedef struct {
    const char *project;
    const GPtrArray *needs;
    const PwVersion *exact;
    const PwFile *only;
    bool is_pinned, wants_prereleases;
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

PwChooser *pw_chooser_new(const PwScope *scope, const GPtrArray *guides)
{
    PwChooser *chooser = g_new0(PwChooser, 1);
    chooser->shelf = pw_shelf_new(scope);
    chooser->lens = pw_lens_new(scope->config->targets);
    chooser->pins_by_family = pw_groups_new();
    chooser->hashed_pins = pw_groups_new();
    for (unsigned i = 0; guides && i < guides->len; i++) {
        const GPtrArray *pins = ((const PwPinList *)guides->pdata[i])->pins;
        for (unsigned j = 0; j < pins->len; j++)
            if (!((const PwPin *)pins->pdata[j])->only)
                note_guide(chooser, pins->pdata[j]);
    }
    return chooser;
}

void pw_chooser_free(PwChooser *chooser)
{
    pw_shelf_free(chooser->shelf);
    pw_lens_free(chooser->lens);
    g_hash_table_unref(chooser->pins_by_family);
    g_hash_table_unref(chooser->hashed_pins);
    g_free(chooser);
}

/* The end of the project's chain in [renames], or NULL. */
static const char *configured_name(const PwScope *scope, const char *project)
{
    const char *name = NULL;
    for (; scope->renames && (project = g_hash_table_lookup(scope->renames, project));)
        name = project;
    return name;
}

char *pw_chooser_family(const PwChooser *chooser, const char *project)
{
    const PwScope *scope = chooser->shelf->scope;
    const char *configured = configured_name(scope, project);
    const char *name = configured ? configured : project;
    return pw_naming_is_nvidia(name) && pw_naming_cuda_major(name) == scope->config->cuda.major
               ? pw_naming_library(name)
               : g_strdup(name);
}

char *pw_chooser_other_name(const PwChooser *chooser, const char *project)
{
    const PwScope *scope = chooser->shelf->scope;
    unsigned major = scope->config->cuda.major;
    if (!scope->catalogue)
        return NULL;
    if (configured_name(scope, project))
        return g_strdup(configured_name(scope, project));
    if (!major || !pw_naming_is_nvidia(project))
        return NULL;
    if (!pw_naming_cuda_major(project))
        return pw_naming_with_suffix(project, major);
    return pw_naming_cuda_major(project) == major && major >= PW_FIRST_CUDA_WITHOUT_SUFFIX
               ? pw_naming_library(project)
               : NULL;
}

void pw_choices_clear(PwChoices *choices)
{
    g_clear_pointer(&choices->candidates, g_ptr_array_unref);
}

static Demand merge_needs(const PwChooser *chooser, const GPtrArray *needs)
{
    Demand demand = {.needs = needs, .wants_prereleases = chooser->prereleases};
    for (unsigned i = 0; i < needs->len; i++) {
        const PwNeed *need = needs->pdata[i];
        const PwSpecifier *specifier = need->requirement->specifier;
        demand.project = need->requirement->project;
        demand.exact = demand.exact ? demand.exact : pw_specifier_exact(specifier);
        demand.wants_prereleases |= pw_specifier_names_prerelease(specifier);
        demand.is_pinned |= !need->parent && !need->is_constraint;
        if (!need->parent && need->pin->only)
            demand.only = need->pin->only;
    }
    return demand;
}

static bool version_fits(const Demand *demand, const PwCandidate *candidate)
{
    for (unsigned i = 0; i < demand->needs->len; i++) {
        const PwNeed *need = demand->needs->pdata[i];
        if (!pw_specifier_contains(need->requirement->specifier, candidate->version))
            return false;
    }
    if (demand->only && !g_str_equal(demand->only->name->text, candidate->file->name->text))
        return false;
    return !pw_naming_is_placeholder(candidate->file->name) ||
           (demand->exact && !demand->under_other_name);
}

/* A file whose hash is not known yet passes for now. */
static bool hashes_allow(const PwChooser *chooser, char *const *hashes, PwFile *file)
{
    if (hashes && !file->sha256 && !file->error)
        pw_catalogue_want_hash(chooser->shelf->scope->catalogue, file);
    return !file->sha256 || pw_hashes_allow(hashes, file);
}

/* A file that a pin's hashes turn away must not come in as another pin's dependency. */
static bool pinned_hashes_allow(const PwChooser *chooser, PwFile *file)
{
    const GPtrArray *pins = g_hash_table_lookup(chooser->hashed_pins, file->name->project);
    bool is_covered = false;
    for (unsigned i = 0; pins && i < pins->len; i++) {
        const PwPin *pin = pins->pdata[i];
        if (pw_file_matches(file, pin->requirement) && hashes_allow(chooser, pin->hashes, file))
            return true;
        is_covered = is_covered || pw_file_matches(file, pin->requirement);
    }
    return !is_covered;
}

static bool hashes_fit(const PwChooser *chooser, const Demand *demand, PwFile *file)
{
    if (demand->under_other_name)
        return true;
    for (unsigned i = 0; i < demand->needs->len; i++)
        if (!hashes_allow(chooser, ((const PwNeed *)demand->needs->pdata[i])->hashes, file))
            return false;
    return demand->is_pinned || pinned_hashes_allow(chooser, file);
}

static PwBar find_bar(PwChooser *chooser, const Demand *demand, const PwCandidate *candidate,
                      const char **detail)
{
    const PwScope *scope = chooser->shelf->scope;
    PwFile *file = candidate->file;
    if (!version_fits(demand, candidate))
        return PW_BAR_VERSION;
    if (!pw_file_is_wheel(file) && !scope->config->sdists && scope->catalogue)
        return PW_BAR_SDIST;
    if (!pw_lens_tags_fit(chooser->lens, file))
        return PW_BAR_TAGS;
    *detail = pw_lens_python_misfit(chooser->lens, file);
    if (*detail)
        return PW_BAR_PYTHON;
    const PwPin *blocker = pw_scope_blocker(scope, file);
    if (blocker) {
        *detail = blocker->place;
        return PW_BAR_BLOCKED;
    }
    if (pw_error_is(file->error, PW_ERROR_INVALID)) {
        pw_shelf_warn(chooser->shelf, pw_shelf_text(chooser->shelf, "%s\nthat file is left out",
                                                    file->error->message));
        return PW_BAR_UNREADABLE;
    }
    if (!hashes_fit(chooser, demand, file))
        return PW_BAR_HASH;
    return candidate->yanked && !demand->exact ? PW_BAR_YANKED : PW_BAR_NONE;
}

static void note_bar(PwChoices *choices, PwBar bar, const PwCandidate *candidate,
                     const char *detail)
{
    if (bar > PW_BAR_VERSION && bar >= choices->bar) {
        choices->bar = bar;
        choices->barred = candidate;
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

static PwReadiness choose_from(PwChooser *chooser, const Demand *demand, const PwOffer *offer,
                               PwChoices *choices)
{
    const GPtrArray *all = offer->candidates;
    for (unsigned i = demand->exact ? pw_offer_position(offer, demand->exact) : 0; i < all->len;
         i++) {
        PwCandidate *candidate = all->pdata[i];
        /* Only a version's local builds follow it among the matches of "==". */
        if (demand->exact && !pw_version_local(candidate->version) &&
            pw_version_compare(candidate->version, demand->exact) > 0)
            break;
        const char *detail = NULL;
        PwBar bar = find_bar(chooser, demand, candidate, &detail);
        if (bar == PW_BAR_NONE)
            g_ptr_array_add(choices->candidates, candidate);
        else
            note_bar(choices, bar, candidate, detail);
    }
    keep_as_last_resort(choices->candidates, is_yanked);
    if (!demand->wants_prereleases)
        keep_as_last_resort(choices->candidates, is_prerelease);
    return pw_preference_sort(chooser, choices->candidates, demand->is_pinned);
}

/* Evidence that holds for every version under the other name; a NULL reason if there is none. */
static PwReadiness find_evidence(PwChooser *chooser, const Demand *demand, const char *other,
                                 const char **reason)
{
    if (configured_name(chooser->shelf->scope, demand->project)) {
        *reason = "[renames] says so";
        return PW_READY;
    }
    if (demand->exact) {
        *reason = "the other name has that exact version";
        return PW_READY;
    }
    const PwFile *toolkit = NULL;
    PwReadiness readiness = pw_toolkit_find(chooser->shelf, chooser->toolkit, &toolkit);
    if (pw_toolkit_names(toolkit, other))
        *reason = pw_shelf_text(chooser->shelf, "%s %s names it", PW_TOOLKIT_PROJECT,
                                pw_version_text(toolkit->name->version));
    return readiness;
}

static const PwPin *find_alias_blocker(const PwScope *scope, const PwCandidate *alias)
{
    PwFilename name = {.project = (char *)alias->project, .version = (PwVersion *)alias->version};
    return pw_scope_blocker(scope, &(PwFile){.name = &name});
}

static void offer_aliases(PwChooser *chooser, const Demand *demand, const PwOffer *real,
                          const GPtrArray *releases, const char *reason, PwChoices *choices)
{
    const PwCandidate *previous = NULL;
    for (unsigned i = 0; i < releases->len; i++) {
        const PwCandidate *release = releases->pdata[i];
        if (!reason && !pw_preference_is_pinned_exactly(chooser, release))
            continue;
        PwCandidate *alias = pw_shelf_alias(chooser->shelf, demand->project, real, release,
                                            reason ? reason : "a pin gives that exact version");
        const PwPin *blocker = find_alias_blocker(chooser->shelf->scope, alias);
        if (blocker)
            note_bar(choices, PW_BAR_BLOCKED, alias, blocker->place);
        else if (alias != previous)
            g_ptr_array_add(choices->candidates, alias);
        previous = alias;
    }
}

static PwReadiness choose_renamed(PwChooser *chooser, const Demand *demand, const char *other,
                                  PwChoices *choices)
{
    const PwOffer *real = NULL;
    const char *reason = NULL;
    PwReadiness readiness = pw_shelf_offer(chooser->shelf, other, &real);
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
        note_bar(choices, releases.bar, releases.barred, releases.detail);
    offer_aliases(chooser, demand, real, releases.candidates, reason, choices);
    return PW_READY;
}

PwReadiness pw_chooser_choose(PwChooser *chooser, const GPtrArray *needs, PwChoices *choices)
{
    const PwScope *scope = chooser->shelf->scope;
    Demand demand = merge_needs(chooser, needs);
    *choices = (PwChoices){.candidates = g_ptr_array_new()};
    if (demand.only && pw_index_find(scope->published, demand.only->name) &&
        (demand.only->origin == PW_ORIGIN_LOCAL || !scope->catalogue))
        return choose_from(chooser, &demand, pw_shelf_published(chooser->shelf, demand.project),
                           choices);

    if (!scope->catalogue || !configured_name(scope, demand.project)) {
        const PwOffer *offer = NULL;
        PwReadiness readiness = pw_shelf_offer(chooser->shelf, demand.project, &offer);
        if (readiness == PW_READY)
            readiness = choose_from(chooser, &demand, offer, choices);
        /* A version that exists under its own name is never looked for under another. */
        if (readiness != PW_READY || choices->candidates->len || choices->bar > PW_BAR_SDIST)
            return readiness;
    }
    g_autofree char *other = pw_chooser_other_name(chooser, demand.project);
    return other ? choose_renamed(chooser, &demand, other, choices) : PW_READY;
}
