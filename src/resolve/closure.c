#include "resolve/closure.h"

#include "base/groups.h"
#include "base/text.h"

PwPlan *pw_closure_plan(const PwIndexConfig *config, const PwIndex *index, const GPtrArray *lists,
                        const PwIndex *preferred)
{
    return pw_plan_make(&(PwResolveContext){.mode = PW_RESOLVE_AS_PIP,
                                            .config = config,
                                            .published = index,
                                            .preferred = preferred},
                        lists);
}

GPtrArray *pw_closure_lists_for(const PwEntryArray *files)
{
    GPtrArray *lists = pw_pin_lists_new();
    PW_FOREACH(PwEntry, entry, files)
        pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, NULL));
    return lists;
}

static GHashTable *map_users(const PwEntryArray *files)
{
    GHashTable *users = pw_groups_new();
    PW_FOREACH(PwEntry, entry, files) {
        const GPtrArray *requires = entry->file->metadata->requires;
        for (unsigned j = 0; j < requires->len; j++)
            pw_groups_add(users, ((const PwRequirement *) requires->pdata[j])->project, entry);
    }
    return users;
}

PwEntryArray *pw_closure_dependents(const PwIndex *index, const PwEntryArray *files)
{
    g_autoptr(PwEntryArray) all = files->len ? pw_index_entries(index) : pw_entry_array_new();
    g_autoptr(GHashTable) users = map_users(all);
    g_autoptr(PwIndex) found = pw_index_new(index->name);
    g_autoptr(PwEntryArray) queue = pw_entry_array_new();
    pw_entry_array_extend(queue, files);
    PW_FOREACH(PwEntry, entry, queue) {
        const char *project = entry->name->project;
        const GPtrArray *direct = g_hash_table_lookup(users, project);
        for (unsigned j = 0; direct && j < direct->len; j++)
            pw_index_put(found, direct->pdata[j]);
        PW_FOREACH(PwEntry, user, direct)
            pw_entry_array_add(queue, user);
        g_hash_table_remove(users, project);
    }
    return pw_index_entries(found);
}

static PwEntryArray *withdrawn_files(const PwIndex *before, const PwIndex *after)
{
    g_autoptr(PwEntryArray) all = pw_index_entries(before);
    PwEntryArray *files = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, all) {
        PwEntry *now = pw_index_find(after, entry->name);
        if (!now || (pw_entry_yanked(now) && !pw_entry_yanked(entry)))
            pw_entry_array_add(files, entry);
    }
    return files;
}

static bool has_yanks(const PwIndex *index)
{
    g_autoptr(PwEntryArray) files = pw_index_entries(index);
    PW_FOREACH(PwEntry, entry, files)
        if (pw_entry_yanked(entry))
            return true;
    return false;
}

static PwIndex *without_yanks(const PwIndex *index)
{
    g_autoptr(PwEntryArray) files = pw_index_entries(index);
    PwIndex *bare = pw_index_copy(index);
    for (unsigned i = 0; i < files->len; i++) {
        if (!pw_entry_yanked(files->pdata[i]))
            continue;
        g_autoptr(PwEntry) entry = pw_entry_with_yanks(files->pdata[i], NULL, NULL);
        pw_index_put(bare, entry);
    }
    return bare;
}

/* Calls `found` for each of `lists`, single pins, that lacks more targets in `after`. */
static void compare_outcomes(const PwIndexConfig *config, const PwIndex *before,
                             const PwIndex *after, const GPtrArray *lists,
                             void (*found)(const PwOutcome *now, void *list, void *data),
                             void *data)
{
    g_autoptr(PwPlan) now = pw_closure_plan(config, after, lists, NULL);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new();
    for (unsigned i = 0; i < lists->len; i++)
        if (pw_target_set_any(g_array_index(now->outcomes, PwOutcome, i).lacking)) {
            g_ptr_array_add(suspects, lists->pdata[i]);
            g_ptr_array_add(outcomes, &g_array_index(now->outcomes, PwOutcome, i));
        }
    g_autoptr(PwPlan) then = pw_closure_plan(config, before, suspects, NULL);
    for (unsigned i = 0; i < suspects->len; i++) {
        const PwOutcome *outcome = outcomes->pdata[i];
        if (!pw_target_set_covers(g_array_index(then->outcomes, PwOutcome, i).lacking,
                                  outcome->lacking))
            found(outcome, suspects->pdata[i], data);
    }
}

static void free_breakage(void *data)
{
    PwBreakage *breakage = data;
    pw_entry_unref(breakage->entry);
    g_free(breakage->why);
    g_free(breakage);
}

static void add_breakage(const PwOutcome *now, void *list G_GNUC_UNUSED, void *breakages)
{
    PwBreakage breakage = {pw_entry_new(&(PwEntry){.file = now->pin->only}),
                           g_strdup(now->failure)};
    g_ptr_array_add(breakages, g_memdup2(&breakage, sizeof breakage));
}

/* Leaves out the files that `breakages` has already. */
static void find_breakages(const PwIndexConfig *config, const PwIndex *before, const PwIndex *after,
                           GPtrArray *breakages)
{
    g_autoptr(PwEntryArray) withdrawn = withdrawn_files(before, after);
    g_autoptr(PwIndex) unreported = pw_index_copy(after);
    PW_FOREACH(PwBreakage, breakage, breakages) {
        PwEntry *entry = breakage->entry;
        pw_index_drop(unreported, entry);
        pw_entry_array_add(withdrawn, entry);
    }
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(unreported, withdrawn);
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(dependents);
    compare_outcomes(config, before, after, lists, add_breakage, breakages);
}

GPtrArray *pw_closure_breakages(const PwIndexConfig *config, const PwIndex *before,
                                const PwIndex *after)
{
    GPtrArray *breakages = g_ptr_array_new_with_free_func(free_breakage);
    if (pw_index_is_unchanged(after, before))
        return breakages;
    find_breakages(config, before, after, breakages);
    if (has_yanks(before)) {
        g_autoptr(PwIndex) bare_before = without_yanks(before);
        g_autoptr(PwIndex) bare_after = without_yanks(after);
        find_breakages(config, bare_before, bare_after, breakages);
    }
    return breakages;
}

GPtrArray *pw_closure_stranded(const PwIndexConfig *config, const PwIndex *index,
                               const PwEntryArray *files)
{
    g_autoptr(PwIndex) bare = without_yanks(index);
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(files);
    g_autoptr(PwPlan) plan = pw_closure_plan(config, bare, lists, NULL);
    GPtrArray *breakages = g_ptr_array_new_with_free_func(free_breakage);
    for (unsigned i = 0; i < lists->len; i++) {
        const PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, i);
        if (pw_target_set_any(outcome->wanted) &&
            pw_target_set_equal(outcome->lacking, outcome->wanted))
            add_breakage(outcome, NULL, breakages);
    }
    return breakages;
}

/* Yanked versions do not count, or a run of them could push out the last good one. */
static PwIndex *newest_versions(const PwIndex *index, unsigned keep)
{
    PwIndex *kept = pw_index_new(index->name);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (const PwEntryArray *files; g_hash_table_iter_next(&iter, NULL, (void **)&files);) {
        unsigned counted = 0;
        for (unsigned i = files->len; i-- > 0 && counted < keep;) {
            pw_index_put(kept, files->pdata[i]);
            bool ends_release =
                !i || !pw_filename_same_release(files->pdata[i]->name, files->pdata[i - 1]->name);
            counted += ends_release && !pw_entry_yanked(files->pdata[i]);
        }
    }
    return kept;
}

static void add_list(const PwOutcome *now G_GNUC_UNUSED, void *list, void *lists)
{
    g_ptr_array_add(lists, list);
}

/* Keeps whole releases, with the files for targets that the index no longer has. */
static unsigned keep_releases(PwIndex *kept, const PwEntryArray *dropped, const PwIndex *needed)
{
    unsigned count = 0;
    PW_FOREACH(PwEntry, entry, dropped)
        if (pw_index_find_release(needed, entry->name)) {
            pw_index_put(kept, entry);
            count++;
        }
    return count;
}

/* What `kept` needs of `index`. An extra that installs now is to install afterwards too. */
static PwPlan *plan_dependencies(const PwIndexConfig *config, const PwIndex *index,
                                 const PwIndex *kept, GPtrArray *lists)
{
    g_autoptr(PwEntryArray) dropped = pw_index_entries_not_in(index, kept);
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(kept, dropped);
    PW_FOREACH(PwEntry, entry, dependents) {
        pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, NULL));
        for (char **extra = entry->file->metadata->extras; *extra; extra++)
            pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, *extra));
    }
    g_autoptr(GPtrArray) harmed = g_ptr_array_new();
    compare_outcomes(config, index, kept, lists, add_list, harmed);
    return pw_closure_plan(config, index, harmed, kept);
}

static bool keep_what_is_needed(const PwIndexConfig *config, const PwIndex *index, PwIndex *kept,
                                PwIndex *(*view)(const PwIndex *index))
{
    g_autoptr(PwIndex) all = view(index);
    g_autoptr(PwIndex) some = view(kept);
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    g_autoptr(PwPlan) dependencies = plan_dependencies(config, all, some, lists);
    g_autoptr(PwEntryArray) dropped = pw_index_entries_not_in(index, kept);
    return keep_releases(kept, dropped, dependencies->files) > 0;
}

void pw_closure_apply_keep(const PwIndexConfig *config, PwIndex *index, const PwIndex *pinned)
{
    if (!config->keep)
        return;
    g_autoptr(PwIndex) kept = newest_versions(index, config->keep);
    g_autoptr(PwEntryArray) older = pw_index_entries_not_in(index, kept);
    keep_releases(kept, older, pinned);
    /* Where only a yanked release meets a dependency, it stays for those who pin it. */
    while (keep_what_is_needed(config, index, kept, pw_index_copy) ||
           (has_yanks(index) && keep_what_is_needed(config, index, kept, without_yanks)))
        continue;
    g_autoptr(PwEntryArray) dropped = pw_index_entries_not_in(index, kept);
    PW_FOREACH(PwEntry, entry, dropped)
        pw_index_drop(index, entry);
}
