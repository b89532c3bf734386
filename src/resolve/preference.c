#include "resolve/preference.h"

#include "model/naming.h"
#include "resolve/cooldown.h"
#include "resolve/toolkit.h"

typedef enum {
    UNPINNED,
    IN_PINNED_RANGE,
    PINNED_EXACTLY,
} Pinning;

typedef struct {
    PwCandidate *candidate;
    Pinning pinning;
    bool preferred;
    bool of_cuda;
    bool has_denied_flaw;
    bool is_young;
    bool lowest_first;
    unsigned tier;       /* below all others for a build that does not suit the index */
    unsigned label_rank; /* among the builds of its version */
} Ranked;

/* The end of the project's chain in [renames], or NULL. */
const char *pw_preference_configured_name(const PwResolveContext *context, const char *project)
{
    return pw_context_has_upstream(context)
               ? pw_naming_configured(context->mirror->renames, project)
               : NULL;
}

char *pw_chooser_family(const PwChooser *chooser, const char *project)
{
    const PwResolveContext *context = chooser->known->context;
    const char *configured = pw_preference_configured_name(context, project);
    const char *name = configured ? configured : project;
    return pw_naming_is_nvidia(name) && pw_naming_cuda_major(name) == context->config->cuda.major
               ? pw_naming_library(name)
               : g_strdup(name);
}

static const GPtrArray *pins_of(const PwChooser *chooser, const char *project)
{
    g_autofree char *family = pw_chooser_family(chooser, project);
    return g_hash_table_lookup(chooser->pins_by_family, family);
}

static Pinning find_pinning(const GPtrArray *pins, const PwVersion *version)
{
    Pinning best = UNPINNED;
    for (unsigned i = 0; pins && i < pins->len && best != PINNED_EXACTLY; i++) {
        const PwSpecifier *specifier = ((const PwPin *)pins->pdata[i])->requirement->specifier;
        if (pw_specifier_contains(specifier, version))
            best = pw_specifier_exact(specifier) ? PINNED_EXACTLY : IN_PINNED_RANGE;
    }
    return best;
}

bool pw_preference_is_pinned_exactly(const PwChooser *chooser, const PwCandidate *candidate)
{
    return find_pinning(pins_of(chooser, candidate->project), candidate->version) == PINNED_EXACTLY;
}

static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;
    int order = (int)b->pinning - (int)a->pinning;
    order = order ? order : b->preferred - a->preferred;
    order = order ? order : (b->tier > a->tier) - (b->tier < a->tier);
    order = order ? order : b->of_cuda - a->of_cuda;
    order = order ? order : a->has_denied_flaw - b->has_denied_flaw;
    order = order ? order : a->is_young - b->is_young;
    if (order)
        return order;
    order = pw_version_compare_public(b->candidate->version, a->candidate->version);
    if (!order && a->label_rank != b->label_rank)
        return (int)b->label_rank - (int)a->label_rank;
    order = order ? order : pw_version_compare(b->candidate->version, a->candidate->version);
    if (order)
        return a->lowest_first ? -order : order;
    return pw_filename_is_wheel(b->candidate->file->name) -
           pw_filename_is_wheel(a->candidate->file->name);
}

/* Without the toolkit, "newest" could mean a later CUDA. That risk is only to NVIDIA's projects. */
static PwReadiness find_named(PwChooser *chooser, const char *project, const PwRequirement **named)
{
    PwFile *toolkit = NULL;
    PwReadiness readiness = pw_toolkit_find(chooser->known, chooser->toolkit, &toolkit);
    *named = pw_toolkit_names(toolkit, project);
    return readiness == PW_FAILED && !pw_naming_is_nvidia(project) ? PW_READY : readiness;
}

/* An added wheel meets a dependency before any of upstream's of that name. */
static bool is_preferred(const PwResolveContext *context, const PwCandidate *candidate,
                         bool is_pinned)
{
    if (pw_context_has_upstream(context) && !context->preferred)
        return !is_pinned && pw_candidate_origin(candidate) == PW_ORIGIN_LOCAL;
    return context->preferred && pw_index_find_release(context->preferred, candidate->file->name);
}

/* By the filename alone, which keeps the files of a release together. */
static void rank_build(const PwResolveContext *context, Ranked *ranked)
{
    PwAccelerator wanted = pw_index_accelerator(context->config);
    if (!wanted.kind || !pw_context_has_upstream(context))
        return;
    PwAccelerator build = pw_accelerator_of_file(ranked->candidate->file->name, NULL);
    ranked->label_rank = pw_accelerator_rank(build, wanted);
    ranked->tier = pw_accelerator_suits(build, wanted) ? G_MAXUINT : ranked->label_rank;
}

/* The candidates come oldest first, and nearly always rank in just the other order. */
static bool ranks_in_reverse(const GArray *ranking)
{
    for (unsigned i = 1; i < ranking->len; i++)
        if (compare_ranked(&g_array_index(ranking, Ranked, i),
                           &g_array_index(ranking, Ranked, i - 1)) >= 0)
            return false;
    return true;
}

PwReadiness pw_preference_sort(PwChooser *chooser, GPtrArray *candidates, bool is_pinned)
{
    if (candidates->len < 2)
        return PW_READY;
    const PwResolveContext *context = chooser->known->context;
    const PwCandidate *oldest = candidates->pdata[0];
    const PwCandidate *newest = candidates->pdata[candidates->len - 1];
    bool has_choice = pw_version_compare(oldest->version, newest->version) != 0;
    bool is_toolkit =
        g_str_equal(oldest->project, PW_TOOLKIT_PROJECT) && pw_context_has_upstream(context);
    const PwRequirement *named = NULL;
    PwReadiness readiness =
        has_choice && !is_toolkit ? find_named(chooser, oldest->project, &named) : PW_READY;
    if (readiness != PW_READY)
        return readiness;

    const GPtrArray *pins = is_pinned || !has_choice ? NULL : pins_of(chooser, oldest->project);
    g_autoptr(GArray) ranking = g_array_sized_new(false, false, sizeof(Ranked), candidates->len);
    PW_FOREACH(PwCandidate, candidate, candidates) {
        bool is_named = named && pw_specifier_contains(named->specifier, candidate->version);
        Ranked ranked = {
            .candidate = candidate,
            .pinning = find_pinning(pins, candidate->version),
            .preferred = is_preferred(context, candidate, is_pinned),
            .is_young = pw_cooldown_holds(context, candidate),
            .of_cuda = is_named || (is_toolkit && pw_toolkit_is_of_cuda(candidate->version,
                                                                        context->config->cuda)),
            .has_denied_flaw =
                pw_context_denied_flaw(context, candidate->project, candidate->version),
            .lowest_first = is_named && pw_specifier_anchor(named->specifier),
        };
        rank_build(context, &ranked);
        g_array_append_val(ranking, ranked);
    }
    bool is_reversed = ranks_in_reverse(ranking);
    if (!is_reversed)
        g_array_sort(ranking, compare_ranked);
    for (unsigned i = 0; i < candidates->len; i++)
        candidates->pdata[is_reversed ? candidates->len - 1 - i : i] =
            g_array_index(ranking, Ranked, i).candidate;
    return PW_READY;
}
