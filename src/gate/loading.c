/* The checks on what is inside wheels. An index may have thousands of install sets, so only those
 * that the proposal can have changed are judged. */
#include "gate/check.h"

#include "base/groups.h"
#include "gate/gpu_support.h"
#include "gate/set_judge.h"
#include "resolve/closure.h"

typedef struct {
    bool is_everything;     /* no earlier judgement counts */
    PwEntryArray *entries;  /* those that came, went, or had their yank changed */
    GHashTable *by_project; /* the same */
    GHashTable *troubled;   /* the projects that have an open problem of these checks */
} Changes;

static void changes_clear(Changes *changes)
{
    pw_entry_array_unref(changes->entries);
    g_hash_table_unref(changes->by_project);
    g_hash_table_unref(changes->troubled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Changes, changes_clear)

static bool is_about_sets(const PwProblem *problem)
{
    PwProblemCode code = problem->code;
    return code == PW_PROBLEM_UNLOADABLE || code == PW_PROBLEM_FILE_COLLISION ||
           code == PW_PROBLEM_UNSUPPORTED_GPU || code == PW_PROBLEM_OLD_DRIVER ||
           code == PW_PROBLEM_UNINSPECTED;
}

static Changes find_changes(const PwCheck *check)
{
    const PwIndex *current = check->proposal->current;
    Changes changes = {check->judges_all && !check->only_pins_differ, pw_entry_array_new(),
                       pw_groups_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(PwEntryArray) before =
        pw_index_is_unchanged(check->next, current) ? NULL : pw_index_entries(current);
    pw_entry_array_extend(changes.entries, check->fresh);
    PW_FOREACH(PwEntry, entry, before) {
        PwEntry *now = pw_index_find(check->next, entry->name);
        if (!now || !pw_entry_yanked(now) != !pw_entry_yanked(entry))
            pw_entry_array_add(changes.entries, entry);
    }
    PW_FOREACH(PwEntry, entry, changes.entries)
        pw_groups_add(changes.by_project, entry->name->project, entry);
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (is_about_sets(problem) && problem->subject)
            g_hash_table_add(changes.troubled, problem->subject);
    return changes;
}

/* A set is new if it has a new wheel, or has fallen back from a later release that went. */
static bool has_changed(const PwCheck *check, const Changes *changes, const PwInstallSet *set)
{
    PW_FOREACH_VALUE(const PwSetMember, member, set->members) {
        const PwFilename *name = member->entry->name;
        const GPtrArray *changed = g_hash_table_lookup(changes->by_project, name->project);
        if (g_hash_table_contains(changes->troubled, name->project) ||
            pw_entry_array_find(check->fresh, name))
            return true;
        PW_FOREACH(PwEntry, entry, changed) {
            int order = pw_version_compare(entry->name->version, name->version);
            if (order == 0 || (order > 0 && !pw_entry_array_find(check->fresh, entry->name)))
                return true;
        }
    }
    return changes->is_everything;
}

/* A list for each wheel that has a set of its own, unless no change can reach that set. */
static GPtrArray *standalone_lists(const PwCheck *check, const Changes *changes,
                                   const GPtrArray *pinned_sets)
{
    g_autoptr(PwEntryArray) wheels = pw_sets_standalone_wheels(check->next, pinned_sets);
    if (changes->is_everything || wheels->len == 0)
        return pw_closure_lists_for(wheels);
    g_autoptr(PwEntryArray) causes = pw_entry_array_new();
    pw_entry_array_extend(causes, changes->entries);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, changes->troubled);
    for (void *project; g_hash_table_iter_next(&iter, &project, NULL);)
        pw_entry_array_extend(causes, pw_index_project(check->next, project));
    g_autoptr(PwEntryArray) reached = pw_closure_dependents(check->next, causes);
    pw_entry_array_extend(reached, causes);
    pw_entry_array_sort(reached);
    g_autoptr(PwEntryArray) suspects = pw_entry_array_new();
    PW_FOREACH(PwEntry, wheel, wheels)
        if (pw_entry_array_find(reached, wheel->name))
            pw_entry_array_add(suspects, wheel);
    return pw_closure_lists_for(suspects);
}

void pw_check_install_sets(const PwCheck *check)
{
    const PwIndexConfig *config = check->config;
    if (!config->inspect)
        return;
    g_auto(Changes) changes = find_changes(check);
    if (!check->judges_all && changes.entries->len == 0) {
        PW_FOREACH(const PwProblem, problem, check->evidence->open)
            if (is_about_sets(problem))
                pw_check_keep_open(check, problem);
        return;
    }
    const PwEvidence *evidence = check->evidence;
    g_autoptr(GPtrArray) sets = pw_install_sets_find(config, check->next, evidence->lists, NULL);
    unsigned own_count = sets->len;
    /* An index with no pins of its own is installed from as the source of its wheels is. */
    if (evidence->lists->len == 0)
        g_ptr_array_extend_and_steal(
            sets, pw_install_sets_find(config, check->next, evidence->source_lists, NULL));
    g_autoptr(GPtrArray) lists = standalone_lists(check, &changes, sets);
    g_ptr_array_extend_and_steal(sets, pw_install_sets_find(config, check->next, lists, NULL));
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (unsigned i = 0; i < sets->len; i++)
        if ((i < own_count && check->judges_all) ||
            has_changed(check, &changes, g_ptr_array_index(sets, i)))
            g_ptr_array_add(changed, g_ptr_array_index(sets, i));
    PwSetJudge judge = {config, &evidence->facts, config->gpus, .driver = config->driver};
    pw_sets_judge(&judge, changed, check->problems);
}

/* Builds of one version, and builds for different CUDA versions, do not follow one another. */
static bool precedes(const PwVersion *older, const PwVersion *newer)
{
    const char *labels[] = {pw_version_local(older) ?: "", pw_version_local(newer) ?: ""};
    bool is_other_cuda = g_str_has_prefix(labels[0], "cu") && g_str_has_prefix(labels[1], "cu") &&
                         strncmp(labels[0], labels[1], strcspn(labels[0], ".")) != 0;
    return !is_other_cuda && pw_version_compare_public(older, newer) < 0;
}

/* The wheel for the same processor of the release before, which `keep` may be dropping just now. */
static PwEntry *find_predecessor(const PwCheck *check, PwEntry *wheel)
{
    const PwIndex *indexes[] = {check->next, check->proposal->current};
    PwEntry *best = NULL;
    for (unsigned i = 0; i < G_N_ELEMENTS(indexes); i++) {
        const PwEntryArray *entries = pw_index_project(indexes[i], wheel->name->project);
        unsigned position;
        pw_entry_array_locate(entries, wheel->name, &position);
        while (position-- > 0) {
            PwEntry *entry = entries->pdata[position];
            if (best && pw_filename_compare(entry->name, best->name) <= 0)
                break;
            if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry) &&
                g_str_equal(pw_wheel_machine(entry->name), pw_wheel_machine(wheel->name)) &&
                precedes(entry->name->version, wheel->name->version))
                best = entry;
        }
    }
    return best;
}

/* `problem` is that of the release, once it has one. False if no release came before. */
static bool compare_with_predecessor(const PwCheck *check, PwEntry *wheel, PwProblem **problem)
{
    PwEntry *predecessor = find_predecessor(check, wheel);
    if (!predecessor)
        return false;
    const PwFactsSource *source = &check->evidence->facts;
    g_autoptr(PwWheelFacts) now = source->load(wheel->file, source->data);
    g_autoptr(PwWheelFacts) then =
        now && now->architectures->len ? source->load(predecessor->file, source->data) : NULL;
    g_autofree char *text =
        then ? pw_describe_dropped_gpus(predecessor->name, then, wheel->name, now) : NULL;
    if (text && *problem)
        pw_problem_blame_file(*problem, wheel->name);
    else if (text)
        *problem = pw_check_report(check, PW_PROBLEM_DROPPED_GPU, wheel, "%s", text);
    return true;
}

/* Judges the newest release, and those that arrive now. False if it had nothing to go by. */
static bool judge_project(const PwCheck *check, const PwEntryArray *entries)
{
    PwEntry *newest = NULL;
    PW_FOREACH(PwEntry, entry, entries)
        newest = pw_entry_yanked(entry) ? newest : entry;
    bool is_judged = !newest;
    for (unsigned start = 0, end; newest && start < entries->len; start = end) {
        PwProblem *problem = NULL;
        end = pw_entry_array_release_end(entries, start);
        for (unsigned i = start; i < end; i++) {
            PwEntry *entry = entries->pdata[i];
            if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry) &&
                (pw_filename_same_release(entry->name, newest->name) ||
                 pw_entry_array_find(check->fresh, entry->name)))
                is_judged |= compare_with_predecessor(check, entry, &problem);
        }
    }
    return is_judged;
}

void pw_check_dropped_gpus(const PwCheck *check)
{
    if (!check->config->inspect)
        return;
    g_auto(Changes) changes = find_changes(check);
    g_autoptr(GHashTable) judged = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter,
                           changes.is_everything ? check->next->projects : changes.by_project);
    for (void *project; g_hash_table_iter_next(&iter, &project, NULL);)
        if (judge_project(check, pw_index_project(check->next, project)) ||
            g_hash_table_contains(changes.by_project, project))
            g_hash_table_add(judged, project);
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (problem->code == PW_PROBLEM_DROPPED_GPU && problem->subject &&
            !g_hash_table_contains(judged, problem->subject))
            pw_check_keep_open(check, problem);
    pw_problems_sort(check->problems);
}
