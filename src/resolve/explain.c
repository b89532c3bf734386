#include "resolve/explain.h"

#include "base/text.h"
#include "model/naming.h"

#define NEAREST_EACH_SIDE 2

/* Adds up to NEAREST_EACH_SIDE versions, from `position` on in the direction of `step`. */
static void add_neighbours(GPtrArray *versions, const PwProjectCandidates *available, int position,
                           int step)
{
    const PwVersion *previous = NULL;
    for (unsigned count = 0;
         position >= 0 && position < (int)available->candidates->len && count < NEAREST_EACH_SIDE;
         position += step) {
        const PwCandidate *candidate = available->candidates->pdata[position];
        if (pw_naming_is_placeholder(candidate->file->name) ||
            (previous && pw_version_compare(previous, candidate->version) == 0))
            continue;
        previous = candidate->version;
        g_ptr_array_insert(versions, step < 0 ? 0 : -1, (char *)pw_version_text(previous));
        count++;
    }
}

/* "" if the project has no real release. */
static char *nearest_versions(const PwProjectCandidates *available,
                              const PwRequirement *requirement)
{
    const PwVersion *anchor = pw_specifier_anchor(requirement->specifier);
    int position =
        (int)(anchor ? pw_candidates_position(available, anchor) : available->candidates->len);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    add_neighbours(versions, available, position - 1, -1);
    add_neighbours(versions, available, position, 1);
    return pw_text_list(versions, G_MAXUINT);
}

/* Only what the search has looked at: an explanation is not worth a request. */
static const PwProjectCandidates *known_candidates(const PwCandidates *known, const char *project)
{
    return project ? g_hash_table_lookup(known->by_project, project) : NULL;
}

static void add_hints(PwChooser *chooser, const PwRequirement *requirement, GString *details)
{
    g_autofree char *other = pw_chooser_other_name(chooser, requirement->project);
    const char *names[] = {requirement->project, other};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        const PwProjectCandidates *available = known_candidates(chooser->known, names[i]);
        g_autofree char *nearest =
            available ? nearest_versions(available, requirement) : g_strdup("");
        if (*nearest && i == 0)
            g_string_append_printf(details, "\nnearest: %s", nearest);
        else if (*nearest)
            g_string_append_printf(details, "\nnearest, under the name %s: %s", other, nearest);
        else if (available && available->candidates->len && i == 0)
            g_string_append(details, "\nthat name holds only a placeholder");
    }
    const PwResolveContext *context = chooser->known->context;
    if (pw_context_has_upstream(context) && !context->config->cuda.major &&
        pw_naming_is_nvidia(names[0]))
        g_string_append_printf(details, "\nto follow NVIDIA's renames, set cuda in [index %s]",
                               context->config->name);
}

static const char *describe_missing(PwChooser *chooser, const PwRequirement *requirement)
{
    PwCandidates *known = chooser->known;
    const char *project = requirement->project;
    g_autofree char *other = pw_chooser_other_name(chooser, project);
    const PwProjectCandidates *renamed = known_candidates(known, other);
    const PwProjectCandidates *available =
        known_candidates(known, project) ? known_candidates(known, project) : renamed;
    if (!pw_context_has_upstream(known->context))
        return pw_candidates_text(known, "the index has nothing that meets %s", requirement->text);
    if (available && available->upstream->error && !(renamed && renamed->candidates->len))
        return pw_candidates_text(known, "%s", available->upstream->error->message);
    const PwVersion *exact = pw_specifier_exact(requirement->specifier);
    const char *wanted = pw_specifier_text(requirement->specifier);
    if (!*wanted)
        return pw_candidates_text(known, "%s has no release", project);
    return exact
               ? pw_candidates_text(known, "%s has no version %s", project, pw_version_text(exact))
               : pw_candidates_text(known, "%s has no version that matches %s", project, wanted);
}

static const char *describe_rejection(PwCandidates *known, const PwChoices *choices,
                                      const PwPin *pin)
{
    const PwCandidate *rejected = choices->rejected;
    const char *release =
        pw_candidates_text(known, "%s %s", rejected->project, pw_version_text(rejected->version));
    switch (choices->rejection) {
    case PW_REJECTED_SDIST:
        return pw_candidates_text(known, "%s has only an sdist; set sdists = yes to take it",
                                  release);
    case PW_REJECTED_TAGS:
        return pw_candidates_text(known, "%s has no wheel for", release);
    case PW_REJECTED_PYTHON:
        return pw_candidates_text(known, "%s requires Python %s, which rules out", release,
                                  choices->detail);
    case PW_REJECTED_BLOCKED:
        return pw_candidates_text(known, "%s is blocked by %s", release, choices->detail);
    case PW_REJECTED_UNREADABLE:
        return pw_candidates_text(known, "%s", pw_candidate_error(rejected)->message);
    case PW_REJECTED_HASH:
        return pw_candidates_text(known,
                                  pin->is_locked
                                      ? "%s has none of its locked files for"
                                      : "%s has no file with a sha256 that --hash lists for",
                                  release);
    default:
        return pw_candidates_text(
            known, "%s is yanked, and only an exact pin takes a yanked release", release);
    }
}

PwExplanation pw_explain_dependency(PwCandidates *known, const PwDependency *dependency,
                                    const char *headline)
{
    g_autofree char *chain =
        dependency->via ? pw_dependency_describe_chain(dependency, pw_dependency_append_step, NULL)
                        : NULL;
    return (PwExplanation){
        .has_chain = chain != NULL,
        .headline = pw_candidates_text(known, "%s", headline),
        .details = pw_candidates_text(known, "%s%s", chain ? "\n" : "", chain ? chain : "")};
}

PwExplanation pw_explain_unmirrorable(PwCandidates *known, const PwRequirement *requirement)
{
    const char *how = requirement->url ? "by a URL, which cannot be mirrored"
                                       : "under a marker that cannot be evaluated";
    return (PwExplanation){
        .headline = pw_candidates_text(known, "%s is required %s", requirement->text, how),
        .details = pw_candidates_text(known, "%s", "")};
}

static bool has_candidates(PwChooser *chooser, const GPtrArray *dependencies, PwChoices *choices)
{
    pw_choices_clear(choices);
    return pw_chooser_choose(chooser, dependencies, choices) != PW_READY ||
           choices->candidates->len;
}

bool pw_explain_has_candidates(PwChooser *chooser, const GPtrArray *dependencies)
{
    g_auto(PwChoices) choices = {0};
    return has_candidates(chooser, dependencies, &choices);
}

/* Keeps the one dependency that nothing meets even by itself, else all of them. */
static void narrow_down(PwChooser *chooser, GPtrArray *dependencies, PwChoices *choices)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    for (unsigned i = 0; i < dependencies->len && dependencies->len > 1; i++) {
        g_ptr_array_set_size(alone, 0);
        g_ptr_array_add(alone, g_ptr_array_index(dependencies, i));
        if (!has_candidates(chooser, alone, choices) && choices->rejection != PW_REJECTED_YANKED) {
            g_ptr_array_set_size(dependencies, 0);
            g_ptr_array_extend(dependencies, alone, NULL, NULL);
            return;
        }
    }
    if (has_candidates(chooser, dependencies, choices))
        choices->rejection = PW_NOT_REJECTED;
}

PwExplanation pw_explain_no_candidate(PwChooser *chooser, GPtrArray *dependencies)
{
    PwCandidates *known = chooser->known;
    g_auto(PwChoices) choices = {0};
    narrow_down(chooser, dependencies, &choices);
    const PwDependency *first = g_ptr_array_index(dependencies, 0);
    g_autoptr(GString) details = g_string_new(NULL);
    PwExplanation explanation = {.is_about_python = choices.rejection == PW_REJECTED_PYTHON,
                                 .subject =
                                     pw_candidates_text(known, "%s", first->requirement->project)};
    if (choices.rejection != PW_REJECTED_VERSION && choices.rejection != PW_NOT_REJECTED) {
        explanation.headline = describe_rejection(known, &choices, first->pin);
        explanation.ends_in_targets = choices.rejection == PW_REJECTED_TAGS ||
                                      choices.rejection == PW_REJECTED_PYTHON ||
                                      choices.rejection == PW_REJECTED_HASH;
    } else if (dependencies->len == 1 && choices.rejection == PW_REJECTED_VERSION) {
        explanation.headline = describe_missing(chooser, first->requirement);
        add_hints(chooser, first->requirement, details);
    } else {
        explanation.headline = pw_candidates_text(known, "the requirements on %s conflict",
                                                  first->requirement->project);
    }
    explanation.details = pw_candidates_text(known, "%s", details->str);
    return explanation;
}

char *pw_explanation_text(const PwExplanation *explanation, const PwTargets *targets,
                          PwTargetSet set)
{
    g_autofree char *where = pw_targets_describe(targets, set);
    if (explanation->ends_in_targets)
        return g_strconcat(explanation->headline, " ", where, explanation->details, NULL);
    bool is_general = pw_target_set_equal(set, pw_targets_all(targets)) && !explanation->has_chain;
    return g_strconcat(explanation->headline, explanation->details,
                       *where && !is_general ? "\non " : NULL, where, NULL);
}
