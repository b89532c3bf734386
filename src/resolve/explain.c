#include "resolve/explain.h"

#include "base/text.h"
#include "model/naming.h"

#define NEAREST_EACH_SIDE 2
#define MOST_CHAINS 8

/* Adds up to NEAREST_EACH_SIDE versions, from `position` on in the direction of `step`. */
static void add_neighbours(GPtrArray *versions, const PwOffer *offer, int position, int step)
{
    const PwVersion *previous = NULL;
    for (unsigned count = 0;
         position >= 0 && position < (int)offer->candidates->len && count < NEAREST_EACH_SIDE;
         position += step) {
        const PwCandidate *candidate = offer->candidates->pdata[position];
        if (pw_naming_is_placeholder(candidate->file->name) ||
            (previous && pw_version_compare(previous, candidate->version) == 0))
            continue;
        previous = candidate->version;
        g_ptr_array_insert(versions, step < 0 ? 0 : -1, (char *)pw_version_text(previous));
        count++;
    }
}

/* "" if the project has no real release. */
static char *nearest_versions(const PwOffer *offer, const PwRequirement *requirement)
{
    const PwVersion *anchor = pw_specifier_anchor(requirement->specifier);
    int position = (int)(anchor ? pw_offer_position(offer, anchor) : offer->candidates->len);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    add_neighbours(versions, offer, position - 1, -1);
    add_neighbours(versions, offer, position, 1);
    return pw_text_list(versions, G_MAXUINT);
}

/* Only what the search has looked at: an explanation is not worth a request. */
static const PwOffer *known_offer(const PwShelf *shelf, const char *project)
{
    return project ? g_hash_table_lookup(shelf->offers, project) : NULL;
}

static void add_hints(PwChooser *chooser, const PwRequirement *requirement, GString *details)
{
    g_autofree char *other = pw_chooser_other_name(chooser, requirement->project);
    const char *names[] = {requirement->project, other};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        const PwOffer *offer = known_offer(chooser->shelf, names[i]);
        g_autofree char *nearest = offer ? nearest_versions(offer, requirement) : g_strdup("");
        if (*nearest && i == 0)
            g_string_append_printf(details, "\nnearest: %s", nearest);
        else if (*nearest)
            g_string_append_printf(details, "\nnearest, under the name %s: %s", other, nearest);
        else if (offer && offer->candidates->len && i == 0)
            g_string_append(details, "\nthat name holds only a placeholder");
    }
    const PwScope *scope = chooser->shelf->scope;
    if (scope->catalogue && !scope->config->cuda.major && pw_naming_is_nvidia(names[0]))
        g_string_append_printf(details, "\nto follow NVIDIA's renames, set cuda in [index %s]",
                               scope->config->name);
}

static const char *describe_missing(PwChooser *chooser, const PwRequirement *requirement)
{
    PwShelf *shelf = chooser->shelf;
    const char *project = requirement->project;
    g_autofree char *other = pw_chooser_other_name(chooser, project);
    const PwOffer *renamed = known_offer(shelf, other);
    const PwOffer *offer = known_offer(shelf, project) ? known_offer(shelf, project) : renamed;
    if (!shelf->scope->catalogue)
        return pw_shelf_text(shelf, "the index has nothing that meets %s", requirement->text);
    if (offer && offer->upstream->error && !(renamed && renamed->candidates->len))
        return pw_shelf_text(shelf, "%s is not on the upstream %s%s", offer->project,
                             offer->upstream->upstream,
                             strstr(offer->upstream->upstream, "file://") ? "" : " (404)");
    const PwVersion *exact = pw_specifier_exact(requirement->specifier);
    const char *wanted = pw_specifier_text(requirement->specifier);
    if (!*wanted)
        return pw_shelf_text(shelf, "%s has no release", project);
    return exact ? pw_shelf_text(shelf, "%s has no version %s", project, pw_version_text(exact))
                 : pw_shelf_text(shelf, "%s has no version that matches %s", project, wanted);
}

static const char *describe_bar(PwShelf *shelf, const PwChoices *choices)
{
    const PwCandidate *barred = choices->barred;
    const char *release =
        pw_shelf_text(shelf, "%s %s", barred->project, pw_version_text(barred->version));
    switch (choices->bar) {
    case PW_BAR_SDIST:
        return pw_shelf_text(shelf, "%s has only an sdist; set sdists = yes to take it", release);
    case PW_BAR_TAGS:
        return pw_shelf_text(shelf, "%s has no wheel for", release);
    case PW_BAR_PYTHON:
        return pw_shelf_text(shelf, "%s requires Python %s, which rules out", release,
                             choices->detail);
    case PW_BAR_BLOCKED:
        return pw_shelf_text(shelf, "%s is blocked by %s", release, choices->detail);
    case PW_BAR_UNREADABLE:
        return pw_shelf_text(shelf, "%s", barred->file->error->message);
    case PW_BAR_HASH:
        return pw_shelf_text(shelf, "%s has no file with a sha256 that --hash lists for", release);
    default:
        return pw_shelf_text(shelf, "%s is yanked, and only an exact pin takes a yanked release",
                             release);
    }
}

static void add_chain(GString *details, const PwNeed *need)
{
    g_autofree char *chain = pw_need_describe_chain(need);
    g_string_append_printf(details, "\n%s", chain);
}

PwExplanation pw_explain_need(PwShelf *shelf, const PwNeed *need, const char *headline)
{
    g_autoptr(GString) details = g_string_new(NULL);
    if (need->via)
        add_chain(details, need);
    return (PwExplanation){.headline = pw_shelf_text(shelf, "%s", headline),
                           .details = pw_shelf_text(shelf, "%s", details->str)};
}

static bool has_candidates(PwChooser *chooser, const GPtrArray *needs, PwChoices *choices)
{
    pw_choices_clear(choices);
    return pw_chooser_choose(chooser, needs, choices) != PW_READY || choices->candidates->len;
}

/* The one need that nothing meets even by itself, else all of them. */
static GPtrArray *narrow_down(PwChooser *chooser, const GPtrArray *needs, PwChoices *choices)
{
    GPtrArray *culprits = g_ptr_array_new();
    for (unsigned i = 0; i < needs->len && needs->len > 1; i++) {
        g_ptr_array_add(culprits, needs->pdata[i]);
        if (!has_candidates(chooser, culprits, choices) && choices->bar != PW_BAR_YANKED)
            return culprits;
        g_ptr_array_set_size(culprits, 0);
    }
    g_ptr_array_extend(culprits, (GPtrArray *)needs, NULL, NULL);
    if (has_candidates(chooser, culprits, choices))
        choices->bar = PW_BAR_NONE;
    return culprits;
}

PwExplanation pw_explain_shortage(PwChooser *chooser, const GPtrArray *needs)
{
    PwShelf *shelf = chooser->shelf;
    g_auto(PwChoices) choices = {0};
    g_autoptr(GPtrArray) culprits = narrow_down(chooser, needs, &choices);
    const PwNeed *first = culprits->pdata[0];
    g_autoptr(GString) details = g_string_new(NULL);
    PwExplanation explanation = {0};
    if (choices.bar != PW_BAR_VERSION && choices.bar != PW_BAR_NONE) {
        explanation.headline = describe_bar(shelf, &choices);
        explanation.ends_in_targets = choices.bar == PW_BAR_TAGS || choices.bar == PW_BAR_PYTHON ||
                                      choices.bar == PW_BAR_HASH;
    } else if (culprits->len == 1 && choices.bar == PW_BAR_VERSION) {
        explanation.headline = describe_missing(chooser, first->requirement);
        add_hints(chooser, first->requirement, details);
    } else {
        explanation.headline =
            pw_shelf_text(shelf, "the requirements on %s conflict", first->requirement->project);
    }
    for (unsigned i = 0; i < MIN(culprits->len, MOST_CHAINS); i++)
        if (culprits->len > 1 || first->via || first->is_constraint)
            add_chain(details, culprits->pdata[i]);
    explanation.details = pw_shelf_text(shelf, "%s", details->str);
    return explanation;
}
