#include "resolve/closure.h"

#include "base/groups.h"
#include "base/text.h"

PwPlan *pw_closure_plan(const PwIndexConfig *config, const PwIndex *index, const GPtrArray *lists,
                        const PwIndex *preferred)
{
    return pw_plan_make(&(PwScope){.config = config, .published = index, .preferred = preferred},
                        lists);
}

GPtrArray *pw_closure_lists_for(const GPtrArray *files)
{
    GPtrArray *lists = pw_pin_lists_new();
    for (unsigned i = 0; i < files->len; i++)
        pw_pin_lists_add_single(lists, pw_pin_for_file(files->pdata[i], NULL));
    return lists;
}

static GHashTable *map_users(const GPtrArray *files)
{
    GHashTable *users = pw_groups_new();
    for (unsigned i = 0; i < files->len; i++) {
        const GPtrArray *requires = ((const PwFile *)files->pdata[i])->metadata->requires;
        for (unsigned j = 0; j < requires->len; j++)
            pw_groups_add(users, ((const PwRequirement *) requires->pdata[j])->project,
                          files->pdata[i]);
    }
    return users;
}

GPtrArray *pw_closure_dependents(const PwIndex *index, const GPtrArray *files)
{
    g_autoptr(GPtrArray) all = files->len ? pw_index_files(index) : pw_file_array_new();
    g_autoptr(GHashTable) users = map_users(all);
    g_autoptr(PwIndex) found = pw_index_new(index->name);
    g_autoptr(GPtrArray) queue = pw_file_array_new();
    pw_file_array_extend(queue, files);
    for (unsigned i = 0; i < queue->len; i++) {
        const char *project = ((const PwFile *)queue->pdata[i])->name->project;
        const GPtrArray *direct = g_hash_table_lookup(users, project);
        for (unsigned j = 0; direct && j < direct->len; j++)
            pw_index_put(found, direct->pdata[j]);
        pw_file_array_extend(queue, direct);
        g_hash_table_remove(users, project);
    }
    return pw_index_files(found);
}

static GPtrArray *withdrawn_files(const PwIndex *before, const PwIndex *after)
{
    g_autoptr(GPtrArray) all = pw_index_files(before);
    GPtrArray *files = pw_file_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const PwFile *file = all->pdata[i];
        const PwFile *now = pw_index_find(after, file->name);
        if (!now || (pw_file_yanked(now) && !pw_file_yanked(file)))
            g_ptr_array_add(files, pw_file_ref(file));
    }
    return files;
}

static bool has_yanks(const PwIndex *index)
{
    g_autoptr(GPtrArray) files = pw_index_files(index);
    for (unsigned i = 0; i < files->len; i++)
        if (pw_file_yanked(files->pdata[i]))
            return true;
    return false;
}

static PwIndex *without_yanks(const PwIndex *index)
{
    g_autoptr(GPtrArray) files = pw_index_files(index);
    PwIndex *bare = pw_index_copy(index);
    for (unsigned i = 0; i < files->len; i++) {
        if (!pw_file_yanked(files->pdata[i]))
            continue;
        g_autoptr(PwFile) file = pw_file_copy(files->pdata[i]);
        pw_text_set(&file->yanked_here, NULL);
        pw_text_set(&file->yanked_upstream, NULL);
        pw_index_put(bare, file);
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
        if (g_array_index(now->outcomes, PwOutcome, i).lacking) {
            g_ptr_array_add(suspects, lists->pdata[i]);
            g_ptr_array_add(outcomes, &g_array_index(now->outcomes, PwOutcome, i));
        }
    g_autoptr(PwPlan) then = pw_closure_plan(config, before, suspects, NULL);
    for (unsigned i = 0; i < suspects->len; i++) {
        const PwOutcome *outcome = outcomes->pdata[i];
        if (outcome->lacking & ~g_array_index(then->outcomes, PwOutcome, i).lacking)
            found(outcome, suspects->pdata[i], data);
    }
}

static void free_breakage(void *data)
{
    PwBreakage *breakage = data;
    pw_file_unref(breakage->file);
    g_free(breakage->why);
    g_free(breakage);
}

static void add_breakage(const PwOutcome *now, void *list G_GNUC_UNUSED, void *breakages)
{
    PwBreakage breakage = {pw_file_ref(now->pin->only), g_strdup(now->setback)};
    g_ptr_array_add(breakages, g_memdup2(&breakage, sizeof breakage));
}

/* Leaves out the files that `breakages` has already. */
static void find_breakages(const PwIndexConfig *config, const PwIndex *before, const PwIndex *after,
                           GPtrArray *breakages)
{
    g_autoptr(GPtrArray) withdrawn = withdrawn_files(before, after);
    g_autoptr(PwIndex) unreported = pw_index_copy(after);
    for (unsigned i = 0; i < breakages->len; i++) {
        PwFile *file = ((PwBreakage *)breakages->pdata[i])->file;
        pw_index_drop(unreported, file);
        g_ptr_array_add(withdrawn, pw_file_ref(file));
    }
    g_autoptr(GPtrArray) dependents = pw_closure_dependents(unreported, withdrawn);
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
                               const GPtrArray *files)
{
    g_autoptr(PwIndex) bare = without_yanks(index);
    g_autoptr(GPtrArray) lists = pw_closure_lists_for(files);
    g_autoptr(PwPlan) plan = pw_closure_plan(config, bare, lists, NULL);
    GPtrArray *breakages = g_ptr_array_new_with_free_func(free_breakage);
    for (unsigned i = 0; i < lists->len; i++) {
        const PwOutcome *outcome = &g_array_index(plan->outcomes, PwOutcome, i);
        if (outcome->wanted && outcome->lacking == outcome->wanted)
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
    for (const GPtrArray *files; g_hash_table_iter_next(&iter, NULL, (void **)&files);) {
        unsigned counted = 0;
        for (unsigned i = files->len; i-- > 0 && counted < keep;) {
            pw_index_put(kept, files->pdata[i]);
            bool ends_release = !i || !pw_file_same_release(files->pdata[i], files->pdata[i - 1]);
            counted += ends_release && !pw_file_yanked(files->pdata[i]);
        }
    }
    return kept;
}

static void add_list(const PwOutcome *now G_GNUC_UNUSED, void *list, void *lists)
{
    g_ptr_array_add(lists, list);
}

/* Keeps whole releases, with the files for targets that the index no longer has. */
static unsigned keep_releases(PwIndex *kept, const GPtrArray *dropped, const PwIndex *needed)
{
    unsigned count = 0;
    for (unsigned i = 0; i < dropped->len; i++)
        if (pw_index_find_release(needed, dropped->pdata[i])) {
            pw_index_put(kept, dropped->pdata[i]);
            count++;
        }
    return count;
}

/* What `kept` needs of `index`. An extra that installs now is to install afterwards too. */
static PwPlan *plan_needs(const PwIndexConfig *config, const PwIndex *index, const PwIndex *kept,
                          GPtrArray *lists)
{
    g_autoptr(GPtrArray) dropped = pw_index_files_not_in(index, kept);
    g_autoptr(GPtrArray) dependents = pw_closure_dependents(kept, dropped);
    for (unsigned i = 0; i < dependents->len; i++) {
        const PwFile *file = dependents->pdata[i];
        pw_pin_lists_add_single(lists, pw_pin_for_file(file, NULL));
        for (char **extra = file->metadata->extras; *extra; extra++)
            pw_pin_lists_add_single(lists, pw_pin_for_file(file, *extra));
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
    g_autoptr(PwPlan) needs = plan_needs(config, all, some, lists);
    g_autoptr(GPtrArray) dropped = pw_index_files_not_in(index, kept);
    return keep_releases(kept, dropped, needs->files) > 0;
}

void pw_closure_apply_keep(const PwIndexConfig *config, PwIndex *index, const PwIndex *pinned)
{
    if (!config->keep)
        return;
    g_autoptr(PwIndex) kept = newest_versions(index, config->keep);
    g_autoptr(GPtrArray) older = pw_index_files_not_in(index, kept);
    keep_releases(kept, older, pinned);
    /* Where only a yanked release meets a need, it stays for those who pin it. */
    while (keep_what_is_needed(config, index, kept, pw_index_copy) ||
           (has_yanks(index) && keep_what_is_needed(config, index, kept, without_yanks)))
        continue;
    g_autoptr(GPtrArray) dropped = pw_index_files_not_in(index, kept);
    for (unsigned i = 0; i < dropped->len; i++)
        pw_index_drop(index, dropped->pdata[i]);
}
