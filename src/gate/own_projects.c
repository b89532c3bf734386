/* The checks for the projects in `own`: a release is whole, and it fits the pins that name it. */
#include "gate/check.h"

#include "base/text.h"
#include "resolve/plan.h"
#include "resolve/target_eval.h"

/* Some files of a project, whose versions differ at most in their local labels. */
typedef struct {
    const PwEntryArray *entries;
    unsigned start, end;
    PwTargetSet targets;
    bool is_yanked; /* all of it */
} Release;

typedef struct {
    const PwCheck *check;
    PwTargetEval *eval;
    GHashTable *known; /* tags and Requires-Python to their PwTargetSet */
} Scan;

static Scan start_scan(const PwCheck *check)
{
    return (Scan){check, pw_target_eval_new(check->config->targets),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

static void clear_scan(Scan *scan)
{
    pw_target_eval_free(scan->eval);
    g_hash_table_unref(scan->known);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, clear_scan)

static PwTargetSet targets_of(Scan *scan, PwFile *file)
{
    if (!pw_filename_is_wheel(file->name))
        return PW_NO_TARGETS;
    g_autofree char *key = g_strjoin(" ", file->name->tags, file->requires_python, NULL);
    const PwTargetSet *known = g_hash_table_lookup(scan->known, key);
    if (known)
        return *known;
    PwTargetSet set = pw_target_eval_where_runs(scan->eval, file);
    g_hash_table_insert(scan->known, g_steal_pointer(&key), g_memdup2(&set, sizeof set));
    return set;
}

/* Moves on to the next release that is not yanked. False after the last. */
static bool next_release(Scan *scan, Release *release)
{
    const PwEntryArray *entries = release->entries;
    while (entries && release->end < entries->len) {
        *release =
            (Release){entries, release->end,
                      pw_entry_array_public_version_end(entries, release->end), .is_yanked = true};
        for (unsigned i = release->start; i < release->end; i++) {
            PwEntry *entry = entries->pdata[i];
            release->targets = pw_target_set_union(release->targets, targets_of(scan, entry->file));
            release->is_yanked &= pw_entry_yanked(entry) != NULL;
        }
        if (!release->is_yanked)
            return true;
    }
    return false;
}

static const PwFilename *name_of(const Release *release)
{
    return release->entries->pdata[release->end - 1]->name;
}

static bool is_all_new(const PwCheck *check, const Release *release)
{
    for (unsigned i = release->start; i < release->end; i++)
        if (!pw_proposal_is_new(check->proposal, release->entries->pdata[i]))
            return false;
    return true;
}

/* Once a part of a release is published, more of it only helps, so new files are not blamed. */
static void report(const PwCheck *check, const Release *release, const Release *previous,
                   const char *previous_index)
{
    const PwTargets *targets = check->config->targets;
    PwTargetSet lacking = pw_target_set_minus(previous->targets, release->targets);
    g_autofree char *text = pw_filename_release_text(name_of(release));
    g_autofree char *where = pw_targets_describe(targets, lacking);
    PwProblem *problem = pw_problems_add(
        check->problems, PW_PROBLEM_INCOMPLETE, check->next->name, name_of(release)->project,
        "%s is incomplete in %s: it has no wheel for %s\nthe release before it in %s, %s, has\n"
        "add the missing wheels, or yank or remove the release",
        text, check->next->name, where, previous_index,
        pw_version_text(name_of(previous)->version));
    problem->targets = pw_targets_format(targets, lacking);
    bool is_new = is_all_new(check, release);
    for (unsigned i = release->start; i < release->end; i++)
        if (is_new || !pw_proposal_is_new(check->proposal, release->entries->pdata[i]))
            pw_problem_blame_file(problem, release->entries->pdata[i]->name);
}

static void judge_project(Scan *scan, const char *project)
{
    const PwCheck *check = scan->check;
    bool is_denied = pw_policy_severity(&check->config->policy, PW_PROBLEM_INCOMPLETE, project,
                                        PW_SEVERITY_WARNING) == PW_SEVERITY_ERROR;
    Release previous = {0};
    for (Release release = {.entries = pw_index_project(check->next, project)};
         next_release(scan, &release);) {
        bool is_whole =
            !previous.entries || pw_target_set_covers(release.targets, previous.targets);
        if (!is_whole)
            report(check, &release, &previous, check->next->name);
        /* The next release is not compared with one that is about to be refused. */
        if (is_whole || !is_denied || !is_all_new(check, &release))
            previous = release;
    }
}

static GPtrArray *own_projects(const PwCheck *check)
{
    g_autoptr(GPtrArray) all = pw_text_sorted_keys(check->next->projects);
    GPtrArray *own = g_ptr_array_new();
    PW_FOREACH(char, project, all)
        if (pw_config_owns(check->evidence->mirror, project))
            g_ptr_array_add(own, project);
    return own;
}

void pw_check_incomplete(const PwCheck *check)
{
    g_auto(Scan) scan = start_scan(check);
    g_autoptr(GPtrArray) projects = own_projects(check);
    PW_FOREACH(const char, project, projects)
        judge_project(&scan, project);
}

/* A project's first release in an index has none before it there, but may have in its source. */
void pw_check_first_promotion(const PwCheck *check)
{
    const PwIndex *source = check->evidence->source;
    g_auto(Scan) scan = start_scan(check);
    g_autoptr(GPtrArray) projects = source ? own_projects(check) : NULL;
    PW_FOREACH(const char, project, projects) {
        Release first = {.entries = pw_index_project(check->next, project)};
        if (!next_release(&scan, &first) || !is_all_new(check, &first))
            continue;
        Release previous = {0};
        for (Release earlier = {.entries = pw_index_project(source, project)};
             next_release(&scan, &earlier) &&
             pw_version_compare_public(name_of(&earlier)->version, name_of(&first)->version) < 0;)
            previous = earlier;
        if (previous.entries && !pw_target_set_covers(first.targets, previous.targets))
            report(check, &first, &previous, source->name);
    }
}

/* The new wheels of own projects that those PwPin would take. */
static PwEntryArray *fresh_wheels_for(const PwCheck *check, const GPtrArray *pins)
{
    PwEntryArray *wheels = pw_entry_array_new();
    PW_FOREACH(const PwPin, pin, pins) {
        if (!pw_config_owns(check->evidence->mirror, pin->requirement->project))
            continue;
        PW_FOREACH(PwEntry, entry, check->fresh)
            if (pw_filename_matches(entry->name, pin->requirement))
                pw_entry_array_add(wheels, entry);
    }
    return wheels;
}

static PwPlan *plan_within(const PwCheck *check, const GPtrArray *lists, const PwIndex *index)
{
    PwResolveContext context = {PW_RESOLVE_AS_PIP, check->config, index,
                                .mirror = check->evidence->mirror};
    return pw_plan_make(&context, lists);
}

static bool has_conflict_of(const PwPlan *plan, const GPtrArray *pins)
{
    PW_FOREACH(const PwProblem, problem, plan->problems) {
        bool has_all = problem->code == PW_PROBLEM_CONFLICT && problem->pins;
        PW_FOREACH(const PwPin, pin, pins)
            has_all = has_all && g_ptr_array_find(problem->pins, pin, NULL);
        if (has_all)
            return true;
    }
    return false;
}

/* A conflict over a pinned project need not blame that project's pin. */
static GPtrArray *pins_involved(const PwProblem *conflict, const GPtrArray *lists)
{
    GPtrArray *pins = g_ptr_array_new();
    PW_FOREACH(const PwPinList, list, conflict->pins ? lists : NULL)
        PW_FOREACH(PwPin, pin, list->pins)
            if (g_ptr_array_find(conflict->pins, pin, NULL) ||
                g_strcmp0(conflict->subject, pin->requirement->project) == 0)
                g_ptr_array_add(pins, pin);
    return pins;
}

/* A pin of an own project moves to each new wheel, so a new wheel can cause a conflict. */
void pw_check_own_pins(const PwCheck *check)
{
    PwProposalKind kind = check->proposal->kind;
    if (kind != PW_PROPOSAL_ADD && kind != PW_PROPOSAL_PROMOTE)
        return;
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    PW_FOREACH(PwPinList, list, check->evidence->lists) {
        g_autoptr(PwEntryArray) wheels = fresh_wheels_for(check, list->pins);
        if (wheels->len)
            g_ptr_array_add(lists, list);
    }
    if (!lists->len)
        return;
    g_autoptr(PwPlan) before = plan_within(check, lists, check->proposal->current);
    g_autoptr(PwPlan) after = plan_within(check, lists, check->next);
    PW_FOREACH(const PwProblem, conflict, after->problems) {
        g_autoptr(GPtrArray) pins = pins_involved(conflict, lists);
        g_autoptr(PwEntryArray) wheels = fresh_wheels_for(check, pins);
        if (conflict->code != PW_PROBLEM_CONFLICT || !wheels->len ||
            has_conflict_of(before, conflict->pins))
            continue;
        PwProblem *problem = pw_problems_add(check->problems, conflict->code, check->next->name,
                                             conflict->subject, "%s", conflict->message);
        PW_FOREACH(PwEntry, wheel, wheels)
            pw_problem_blame_file(problem, wheel->name);
    }
}
