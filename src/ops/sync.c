#include "ops/sync.h"

#include "mirror/planning.h"
#include "mirror/restore.h"
#include "mirror/rules.h"
#include "resolve/closure.h"
#include "resolve/follow.h"

typedef struct {
    PwMirror *mirror;
    const PwSyncRequest *request;
    PwFetcher *fetcher;
    GPtrArray *plannings; /* PwPlanning, for the indexes that are neither frozen nor held */
} Sync;

static PwCommit *proposal_for(PwMirror *mirror, const char *index)
{
    return pw_commit_propose(mirror, pw_mirror_record(mirror, index));
}

static bool stays_held(Sync *sync, PwIndex *next, const GPtrArray *lists)
{
    g_autofree char *digest = next->hold ? pw_pin_lists_digest(lists) : NULL;
    /* A list that cannot be read has not changed. */
    bool pins_changed =
        g_strcmp0(digest, next->hold) != 0 && !pw_mirror_has_errors(sync->mirror, next->name);
    if (pins_changed || sync->request->unhold)
        g_clear_pointer(&next->hold, g_free);
    if (next->hold && lists->len)
        pw_problems_add(sync->mirror->problems, PW_PROBLEM_HELD, next->name, NULL,
                        "%s is held after a rollback, and is not synced\n"
                        "change its pins, or run `pinwheel sync --unhold %s`",
                        next->name, next->name);
    return next->hold != NULL;
}

static void prepare_index(Sync *sync, const PwIndexConfig *config)
{
    PwMirror *mirror = sync->mirror;
    PwIndexRecord *record = pw_mirror_record(mirror, config->name);
    g_ptr_array_add(mirror->synced, config->name);
    if (!pw_rules_have_place(mirror, record))
        return;
    PwCommit *commit = pw_commit_propose(mirror, record);
    if (config->frozen && record->filled)
        return;
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, mirror->problems);
    PW_FOREACH(const PwPinList, list, lists)
        if (pw_problems_count(list->problems, PW_SEVERITY_ERROR, NULL))
            g_ptr_array_add(commit->missed,
                            g_strconcat("what cannot be read of ", list->name, NULL));
    if (stays_held(sync, commit->next, lists))
        return;
    PwPlanning *planning = pw_planning_new(sync->fetcher, config, record->index, lists);
    planning->context.gaps_fail = planning->context.mixed_cuda_fails = sync->request->strict;
    pw_follow_want_pages(&planning->context);
    g_ptr_array_add(sync->plannings, planning);
}

static bool plan_indexes(Sync *sync, GError **error)
{
    for (unsigned i = 0; i < sync->request->indexes->len; i++)
        prepare_index(sync, sync->request->indexes->pdata[i]);
    if (!pw_planning_run(sync->fetcher, sync->plannings, error))
        return false;
    PW_FOREACH(const PwPlanning, planning, sync->plannings) {
        PwCommit *commit = proposal_for(sync->mirror, planning->context.config->name);
        pw_commit_take_plan(sync->mirror, commit, planning->plan);
        commit->reasons = g_ptr_array_ref(planning->plan->reasons);
        pw_follow_upstream(&planning->context, commit->next, sync->mirror->problems);
        pw_follow_yanks(&planning->context, commit->next);
    }
    return true;
}

/* This error stands in every sync, until the wheel is removed or gets what it needs. */
static void report_harm_of_block(PwMirror *mirror, const PwIndex *index,
                                 const PwEntryArray *dropped)
{
    g_autoptr(PwIndex) unblocked = pw_rules_without_block_list(mirror, index, index->name);
    PW_FOREACH(PwEntry, entry, dropped)
        pw_index_put(unblocked, entry);
    pw_entry_array_unref(pw_rules_report_breakages(
        mirror, unblocked, index, PW_SEVERITY_ERROR,
        "does not install, because what it needs was blocked; remove or block it too"));
}

/* In every index: those that were not asked for, frozen, held or out of the config too. */
static void enforce_block_list(PwMirror *mirror)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        const char *name = record->index->name;
        if (!g_hash_table_size(record->index->projects))
            continue;
        g_autoptr(PwIndex) trial = pw_index_copy(record->index);
        g_autoptr(PwEntryArray) dropped = pw_follow_block_list(mirror->blocked, trial);
        if (dropped->len ||
            g_ptr_array_find_with_equal_func(mirror->synced, name, g_str_equal, NULL)) {
            PwIndex *next = pw_commit_propose(mirror, record)->next;
            PW_FOREACH(PwEntry, entry, dropped)
                pw_index_drop(next, entry);
            report_harm_of_block(mirror, next, dropped);
        } else if (!pw_config_index(mirror->config, name)) {
            report_harm_of_block(mirror, record->index, dropped);
        }
    }
}

static bool restore_lost_files(Sync *sync, GError **error)
{
    PwMirror *mirror = sync->mirror;
    for (unsigned i = 0; pw_mirror_writes(mirror) && i < mirror->commits->len; i++) {
        PwCommit *commit = mirror->commits->pdata[i];
        g_autoptr(PwEntryArray) lost = pw_tree_scan_lost_files(mirror->tree_scan, commit->next);
        unsigned restored = 0;
        if (lost->len && !pw_restore(sync->fetcher, commit->next, lost, &restored, error))
            return false;
    }
    return true;
}

/* An empty list is more likely a slip than a wish to drop what it used to pin. */
static bool has_empty_list(const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists)
        if (!list->pins->len)
            return true;
    return false;
}

static void apply_keep(Sync *sync)
{
    PW_FOREACH(const PwPlanning, planning, sync->plannings) {
        const PwIndexConfig *config = planning->context.config;
        if (!pw_mirror_has_errors(sync->mirror, config->name) && !has_empty_list(planning->lists))
            pw_closure_apply_keep(config, proposal_for(sync->mirror, config->name)->next,
                                  planning->plan->files);
    }
}

/* After a failure or a partial sync, what is staged may yet be resumed. */
static bool abandon_downloads(Sync *sync, GError **error)
{
    PwMirror *mirror = sync->mirror;
    bool is_complete = sync->request->indexes->len == mirror->config->indexes->len &&
                       !pw_mirror_has_errors(mirror, NULL);
    return !pw_mirror_writes(mirror) || !is_complete || pw_pool_sweep(mirror->pool, true, error);
}

bool pw_sync(PwMirror *mirror, const PwSyncRequest *request, GError **error)
{
    if (pw_mirror_writes(mirror))
        mirror->tree_scan = pw_tree_scan_start(mirror->config->root, mirror->pool, mirror->records);
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    g_autoptr(GPtrArray) plannings =
        g_ptr_array_new_with_free_func((GDestroyNotify)pw_planning_free);
    Sync sync = {mirror, request, fetcher, plannings};
    if (!mirror->config->indexes->len)
        pw_problems_add(mirror->problems, PW_PROBLEM_NO_INDEXES, NULL, NULL,
                        "%s has no [index NAME] section, so there is nothing to sync",
                        mirror->config->path);
    if (!fetcher || !plan_indexes(&sync, error))
        return false;
    enforce_block_list(mirror);
    if (!restore_lost_files(&sync, error))
        return false;
    apply_keep(&sync);
    return pw_commit_all(mirror, error) && abandon_downloads(&sync, error);
}
