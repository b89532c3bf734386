#include "resolve/newer.h"

#include "model/naming.h"
#include "resolve/cooldown.h"
#include "resolve/toolkit.h"

typedef struct {
    const PwNewerFinder *finder;
    const PwResolveContext *context;
    const PwNewerQuery *query;
    const PwProjectCandidates *available;
    const PwVersion *ceiling; /* the version that the toolkit names, or NULL */
    PwAccelerator current;    /* what the label of the current build says */
    PwTargetSet needed;       /* the targets that a newer release must have wheels for */
} Search;

/* The files of one version, whatever their labels. */
typedef struct {
    PwCandidate **first, **end;
} Release;

const char *pw_obstacle_name(PwObstacle obstacle)
{
    static const char *const names[] = {
        [PW_OBSTACLE_PRERELEASE] = "prerelease", [PW_OBSTACLE_ACCELERATOR] = "accelerator",
        [PW_OBSTACLE_YANKED] = "yanked",         [PW_OBSTACLE_BLOCKED] = "blocked",
        [PW_OBSTACLE_TARGETS] = "targets",       [PW_OBSTACLE_VULNERABLE] = "vulnerable",
        [PW_OBSTACLE_COOLDOWN] = "cooldown",     [PW_OBSTACLE_BOUND] = "bound",
        [PW_OBSTACLE_CONFLICT] = "conflict",     [PW_OBSTACLE_PROBLEM] = "problem",
        [PW_OBSTACLE_FROZEN] = "frozen",         [PW_OBSTACLE_UNEDITABLE] = "uneditable"};
    return names[obstacle];
}

void pw_newer_free(PwNewer *newer)
{
    pw_version_free(newer->version);
    g_free(newer->spelling);
    g_free(newer->why);
    g_ptr_array_unref(newer->hashes);
    g_free(newer);
}

void pw_newer_rule_out(PwNewer *newer, PwObstacle obstacle, const char *format, ...)
{
    if (newer->obstacle)
        return;
    va_list args;
    va_start(args, format);
    newer->why = g_strdup_vprintf(format, args);
    va_end(args);
    newer->obstacle = obstacle;
}

bool pw_newer_is_update(const PwNewer *newer)
{
    return !newer->obstacle || newer->obstacle > PW_OBSTACLE_BLOCKED;
}

PwNewer *pw_newer_array_find(const PwNewerArray *releases, const PwVersion *version)
{
    PW_FOREACH(PwNewer, newer, releases)
        if (pw_version_compare_public(newer->version, version) == 0)
            return newer;
    return NULL;
}

static PwRequirement *respecify(const PwRequirement *like, const char *project,
                                const char *specifier)
{
    g_autofree char *extras = g_strjoinv(",", like->extras);
    return pw_requirement_new(project, extras, specifier, like->marker);
}

PwRequirement *pw_newer_requirement(const PwNewer *newer, const PwRequirement *requirement)
{
    g_auto(GStrv) clauses = g_strsplit(pw_specifier_text(requirement->specifier), ",", -1);
    char **exact = clauses;
    while (exact[1] && (!g_str_has_prefix(*exact, "==") || g_str_has_suffix(*exact, "*")))
        exact++;
    g_autofree char *old = *exact;
    *exact = g_strdup_printf("%.*s%s", (int)strspn(old, "="), old, newer->spelling);
    g_autofree char *specifier = g_strjoinv(",", clauses);
    return respecify(requirement, requirement->project, specifier);
}

static void append_clause(GString *specifier, const char *comparison, const PwVersion *version)
{
    const char *text = pw_version_text(version);
    g_string_append_printf(specifier, "%s%.*s", comparison, (int)strcspn(text, "+"), text);
}

PwRequirement *pw_newer_array_range(const PwNewerArray *releases, unsigned skipped,
                                    const char *project, const PwRequirement *exact)
{
    g_autoptr(GString) specifier = g_string_new(NULL);
    for (unsigned i = skipped; i < releases->len; i++) {
        const PwNewer *newer = releases->pdata[i];
        if (!specifier->len && !newer->obstacle)
            append_clause(specifier, "<=", newer->version);
        else if (specifier->len && newer->obstacle)
            append_clause(specifier, ",!=", newer->version);
    }
    if (!specifier->len)
        return NULL;
    append_clause(specifier, ",>=", pw_specifier_exact(exact->specifier));
    return respecify(exact, project, specifier->str);
}

PwNewerFinder *pw_newer_finder_new(const PwResolveContext *context, const GPtrArray *lists)
{
    PwNewerFinder *finder = g_new(PwNewerFinder, 1);
    *finder = (PwNewerFinder){context, .ageless = *context};
    finder->ageless.now = G_MAXINT64;
    PwChooser *chooser = finder->chooser = pw_chooser_new(&finder->ageless, lists);
    const PwPin *pin = context->config->cuda.major ? NULL : chooser->index_toolkit;
    if (pw_toolkit_find(chooser->known, pin, &finder->toolkit) == PW_FAILED) {
        finder->toolkit_failure = chooser->known->failure;
        finder->toolkit_failure_code = chooser->known->failure_code;
    }
    return finder;
}

void pw_newer_finder_free(PwNewerFinder *finder)
{
    pw_chooser_free(finder->chooser);
    g_free(finder);
}

static Release release_before(const Search *search, PwCandidate **end)
{
    PwCandidate **oldest = (PwCandidate **)search->available->candidates->pdata, **first = end;
    while (first > oldest && pw_version_compare_public(first[-1]->version, end[-1]->version) == 0)
        first--;
    return (Release){first, end};
}

static PwTargetSet targets_served(const Search *search, PwFile *file)
{
    PwTargetEval *eval = search->finder->chooser->eval;
    PwTargetSet served = PW_NO_TARGETS;
    PW_FOREACH_TARGET_GROUP(eval, search->query->wanted, PW_LATEST_PATCH)
        if (pw_filename_is_wheel(file->name) && pw_target_eval_runs(eval, file))
            served = pw_target_set_union(served, eval->alike);
    return served;
}

static bool has_current_label(const Search *search, const PwCandidate *candidate)
{
    return g_strcmp0(pw_version_local(candidate->version),
                     pw_version_local(search->query->current)) == 0;
}

static unsigned rank_of(const Search *search, PwAccelerator build)
{
    PwAccelerator wanted = pw_index_accelerator(search->context->config);
    return wanted.kind ? pw_accelerator_rank(build, wanted) : !build.kind;
}

static PwAccelerator label_of(const char *project, const PwVersion *version)
{
    PwFilename name = {.project = (char *)project, .version = (PwVersion *)version};
    return pw_version_local(version) ? pw_accelerator_of_file(&name, NULL) : (PwAccelerator){0};
}

/* A build for an earlier CUDA suits the index, but is a step back from one for its own. */
static bool is_other_build(const Search *search, const PwCandidate *candidate)
{
    PwAccelerator build = label_of(candidate->project, candidate->version);
    if (candidate->is_unsuitable)
        return true;
    if (search->query->spells_label)
        return !pw_accelerator_equal(build, search->current);
    return build.kind && search->current.kind &&
           rank_of(search, build) < rank_of(search, search->current);
}

static PwObstacle file_obstacle(const Search *search, const PwCandidate *candidate)
{
    if (is_other_build(search, candidate))
        return PW_OBSTACLE_ACCELERATOR;
    if (pw_candidate_blocker(candidate, search->context->blocked))
        return PW_OBSTACLE_BLOCKED;
    return candidate->yanked ? PW_OBSTACLE_YANKED : PW_OBSTACLE_NONE;
}

static int compare_builds(const Search *search, const PwCandidate *a, const PwCandidate *b)
{
    int order = !is_other_build(search, a) - !is_other_build(search, b);
    order = order ? order : !file_obstacle(search, a) - !file_obstacle(search, b);
    order = order ? order : has_current_label(search, a) - has_current_label(search, b);
    return order ? order
                 : (int)rank_of(search, label_of(a->project, a->version)) -
                       (int)rank_of(search, label_of(b->project, b->version));
}

static const PwCandidate *best_build(const Search *search, Release release)
{
    const PwCandidate *best = *release.first;
    for (PwCandidate **at = release.first + 1; at < release.end; at++)
        best = compare_builds(search, *at, best) >= 0 ? *at : best;
    return best;
}

static void check_cuda(const Search *search, const PwCandidate *best, PwNewer *newer)
{
    const PwIndexConfig *config = search->context->config;
    const PwNewerFinder *finder = search->finder;
    if (config->cuda.major && g_str_equal(best->project, PW_TOOLKIT_PROJECT) &&
        !pw_toolkit_is_of_cuda(best->version, config->cuda))
        pw_newer_rule_out(newer, PW_OBSTACLE_ACCELERATOR, "it is not of CUDA %u.%u",
                          config->cuda.major, config->cuda.minor);
    if (search->ceiling && pw_version_compare(best->version, search->ceiling) > 0)
        pw_newer_rule_out(newer, PW_OBSTACLE_ACCELERATOR, "it belongs to a later CUDA than %s %s",
                          PW_TOOLKIT_PROJECT, pw_version_text(finder->toolkit->name->version));
    if (is_other_build(search, best))
        pw_newer_rule_out(newer, PW_OBSTACLE_ACCELERATOR,
                          "it is built for another CUDA or accelerator");
}

static void check_standing(const Search *search, const PwCandidate *best, PwNewer *newer)
{
    const PwPin *blocker = pw_candidate_blocker(best, search->context->blocked);
    if (blocker)
        pw_newer_rule_out(newer, PW_OBSTACLE_BLOCKED, "it is blocked by %s", blocker->place);
    if (best->yanked)
        pw_newer_rule_out(newer, PW_OBSTACLE_YANKED, "it is yanked");
    const char *flaw = pw_advisories_first_new(search->context->advisories, best->project,
                                               search->query->current, best->version);
    if (flaw)
        pw_newer_rule_out(newer, PW_OBSTACLE_VULNERABLE, "it is affected by %s, and %s is not",
                          flaw, pw_version_text(search->query->current));
}

/* Without a label, a pin can take one build on Linux and another on macOS. */
static void check_files(const Search *search, Release release, PwNewer *newer)
{
    PwTargetSet served = PW_NO_TARGETS, served_by_old = PW_NO_TARGETS;
    const PwCandidate *young = NULL;
    bool has_old = false;
    for (PwCandidate **at = release.first; at < release.end; at++) {
        if (file_obstacle(search, *at) || (search->query->spells_label &&
                                           pw_version_compare((*at)->version, newer->version) != 0))
            continue;
        PwTargetSet targets = targets_served(search, (*at)->file);
        served = pw_target_set_union(served, targets);
        if (pw_cooldown_holds(search->context, *at)) {
            young = *at;
            continue;
        }
        has_old = true;
        served_by_old = pw_target_set_union(served_by_old, targets);
        if ((*at)->file->sha256)
            g_ptr_array_add(newer->hashes, g_strconcat("sha256:", (*at)->file->sha256, NULL));
    }
    newer->lacking = pw_target_set_minus(search->query->wanted, served);
    if (!pw_target_set_covers(served, search->needed)) {
        g_autofree char *lost = pw_targets_describe(search->context->config->targets,
                                                    pw_target_set_minus(search->needed, served));
        pw_newer_rule_out(newer, PW_OBSTACLE_TARGETS, "it has no wheel for %s", lost);
    }
    if (young && (!has_old || !pw_target_set_covers(served_by_old, search->needed))) {
        g_autofree char *age =
            pw_cooldown_describe(search->context, search->available, young->version);
        pw_newer_rule_out(newer, PW_OBSTACLE_COOLDOWN, "it was %s", age);
    }
}

static bool is_toolkit_library(const char *project)
{
    static const char *const libraries[] = {
        "nvidia-cublas", "nvidia-cufft",    "nvidia-cufile",
        "nvidia-curand", "nvidia-cusolver", "nvidia-cusparse",
        "nvidia-npp",    "nvidia-nvfatbin", "nvidia-nvjitlink",
        "nvidia-nvjpeg", "nvidia-nvml-dev", "nvidia-nvptxcompiler",
        "nvidia-nvtx",   "nvidia-nvvm",     NULL};
    g_autofree char *library = pw_naming_library(project);
    return g_str_has_prefix(library, "nvidia-cuda-") || g_strv_contains(libraries, library);
}

/* Each library has version numbers of its own, so only the toolkit can say where a CUDA ends. */
static void check_cuda_is_known(const Search *search, PwNewer *newer)
{
    const PwNewerQuery *query = search->query;
    PwCuda cuda = search->context->config->cuda;
    if (search->finder->toolkit_failure && pw_naming_is_nvidia(query->project))
        pw_newer_rule_out(newer, PW_OBSTACLE_PROBLEM,
                          "its CUDA is unknown, since %s cannot be read", PW_TOOLKIT_PROJECT);
    if (cuda.major && !search->ceiling && !query->is_bounded &&
        is_toolkit_library(query->project) && !pw_toolkit_is_of_cuda(newer->version, cuda))
        pw_newer_rule_out(newer, PW_OBSTACLE_PROBLEM,
                          "it may be for a later CUDA, and upstream has no %s %u.%u that tells\n"
                          "to move it, give bump a bound such as '%s<=%s'",
                          PW_TOOLKIT_PROJECT, cuda.major, cuda.minor, query->project,
                          newer->spelling);
}

static PwNewer *judge_release(const Search *search, Release release)
{
    const PwNewerQuery *query = search->query;
    const PwCandidate *best = best_build(search, release);
    const char *text = pw_version_text(best->version);
    PwNewer *newer = g_new(PwNewer, 1);
    *newer = (PwNewer){pw_version_copy(best->version),
                       g_strndup(text, strcspn(text, query->spells_label ? "" : "+")),
                       .hashes = g_ptr_array_new_with_free_func(g_free)};
    if (pw_version_is_prerelease(best->version) && !pw_version_is_prerelease(query->current))
        pw_newer_rule_out(newer, PW_OBSTACLE_PRERELEASE, "it is a pre-release");
    check_cuda(search, best, newer);
    check_standing(search, best, newer);
    check_files(search, release, newer);
    check_cuda_is_known(search, newer);
    return newer;
}

/* A target that builds the sdist now may go on doing so. */
static PwTargetSet targets_needed(const Search *search)
{
    if (!search->context->config->sdists)
        return search->query->covered;
    PwTargetSet served = PW_NO_TARGETS;
    PW_FOREACH(const PwCandidate, candidate, search->available->candidates)
        if (pw_version_compare_public(candidate->version, search->query->current) == 0)
            served = pw_target_set_union(served, targets_served(search, candidate->file));
    return pw_target_set_intersect(served, search->query->covered);
}

/* A pin that got nothing does not tell whether its project has been renamed. */
static const char *name_with_releases(const PwNewerFinder *finder, const char *project)
{
    PwCandidates *known = finder->chooser->known;
    g_autofree char *other = pw_chooser_other_name(finder->chooser, project);
    const PwProjectCandidates *available = NULL;
    if (!other || pw_candidates_of(known, project, &available) != PW_READY)
        return project;
    PW_FOREACH(const PwCandidate, candidate, available->candidates)
        if (!pw_naming_is_placeholder(candidate->file->name))
            return project;
    return pw_candidates_text(known, "%s", other);
}

PwNewerQuery pw_newer_query_for(const PwNewerFinder *finder, const PwOutcome *outcome)
{
    const PwRequirement *requirement = outcome->pin->requirement;
    const PwVersion *exact = pw_specifier_exact(requirement->specifier);
    PwEntry *got = outcome->newest;
    return (PwNewerQuery){.project = got ? pw_entry_alias_of(got) ?: got->name->project
                                         : name_with_releases(finder, requirement->project),
                          .current = got ? got->name->version : exact,
                          .spells_label = exact && pw_version_local(exact),
                          .wanted = outcome->wanted,
                          .covered = got ? pw_target_set_minus(outcome->wanted, outcome->lacking)
                                         : PW_NO_TARGETS};
}

PwNewerArray *pw_newer_find(const PwNewerFinder *finder, const PwNewerQuery *query)
{
    PwNewerArray *found = pw_newer_array_new();
    Search search = {finder, finder->context, query,
                     .current = label_of(query->project, query->current)};
    if (pw_candidates_of(finder->chooser->known, query->project, &search.available) != PW_READY ||
        !search.available->candidates->len)
        return found;
    const PwRequirement *named = pw_toolkit_names(finder->toolkit, query->project);
    search.ceiling = named ? pw_toolkit_named_version(search.available, named) : NULL;
    if (named && !search.ceiling)
        search.ceiling = query->current;
    search.needed = targets_needed(&search);

    PwCandidate **oldest = (PwCandidate **)search.available->candidates->pdata;
    PwCandidate **end = oldest + search.available->candidates->len;
    while (end > oldest && pw_version_compare_public(end[-1]->version, query->current) > 0) {
        Release release = release_before(&search, end);
        if (!(*release.first)->is_namesake)
            pw_newer_array_append(found, judge_release(&search, release));
        end = release.first;
    }
    return found;
}
