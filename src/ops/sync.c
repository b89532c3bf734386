#include "ops/sync.h"

#include "db/problems.h"
#include "mirror/incoming.h"
#include "mirror/planning.h"
#include "mirror/quarantine.h"
#include "mirror/repair.h"
#include "mirror/restore.h"
#include "resolve/follow.h"
#include "resolve/project_status.h"

typedef struct {
    PwMirror *mirror;
    const PwSyncRequest *request;
    PwFetcher *fetcher;
    GPtrArray *plannings; /* PwPlanning, for the indexes that are neither frozen nor held */
} Sync;

static bool stays_held(const Sync *sync, const PwIndex *index, const GPtrArray *lists)
{
    if (!index->hold || sync->request->unhold)
        return false;
    /* A list that is empty or cannot be read says nothing about what the pins are now. */
    g_autofree char *digest = pw_pin_lists_digest(lists);
    return g_str_equal(digest, index->hold) || !pw_pin_lists_are_whole(lists);
}

static void note_unread_lists(PwProposal *proposal, const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists) {
        pw_problems_add_all(proposal->problems, list->problems, proposal->current->name);
        if (pw_problems_count(list->problems, PW_SEVERITY_ERROR, NULL))
            g_ptr_array_add(proposal->missed,
                            g_strconcat("what cannot be read of ", list->name, NULL));
    }
}

static void propose(Sync *sync, const PwIndexConfig *config)
{
    PwMirror *mirror = sync->mirror;
    PwIndexRecord *record = pw_mirror_record(mirror, config->name);
    g_ptr_array_add(mirror->synced, config->name);
    if (!pw_commit_has_place(mirror, record))
        return;
    if (config->frozen && record->filled) {
        pw_commit_propose(mirror, record, PW_PROPOSAL_BLOCK, NULL);
        return;
    }

    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, NULL);
    bool is_held = stays_held(sync, record->index, lists);
    PwCommit *commit = pw_commit_propose(
        mirror, record, is_held ? PW_PROPOSAL_BLOCK : PW_PROPOSAL_SYNC, is_held ? NULL : lists);
    note_unread_lists(commit->proposal, lists);
    if (is_held && lists->len)
        pw_problems_add(commit->proposal->problems, PW_PROBLEM_HELD, config->name, NULL,
                        "%s is held after a rollback, and is not synced\n"
                        "change its pins, or run `pinwheel sync --unhold %s`",
                        config->name, config->name);
    if (is_held)
        return;
    g_clear_pointer(&commit->proposal->edited->hold, g_free);
    PwPlanning *planning = pw_planning_for_commit(sync->fetcher, commit, record->index, lists);
    pw_follow_want_pages(&planning->context);
    g_ptr_array_add(sync->plannings, planning);
}

/* Malware must leave the indexes that are not planned too: frozen and held ones, and in a sync of
 * all indexes those that have left the config. */
static void want_pages_of_unplanned(const Sync *sync)
{
    PwMirror *mirror = sync->mirror;
    bool is_of_all = sync->request->indexes->len == mirror->config->indexes->len;
    PW_FOREACH(const PwIndexRecord, record, mirror->records) {
        const char *name = record->index->name;
        PwResolveContext context =
            pw_fetcher_context(sync->fetcher, pw_mirror_index_config(mirror, name), record->index);
        bool is_planned = false;
        PW_FOREACH(const PwPlanning, planning, sync->plannings)
            is_planned |= planning->commit->record == record;
        if (!is_planned && (is_of_all || g_ptr_array_find((GPtrArray *)sync->request->indexes,
                                                          context.config, NULL)))
            pw_follow_want_pages(&context);
    }
    pw_quarantine_want_pages(mirror->blocked, sync->fetcher->catalogue);
}

/* A plan has reported the pages that it could not read. */
static void follow_statuses(const Sync *sync)
{
    PW_FOREACH(const PwCommit, commit, sync->mirror->commits) {
        PwProposal *proposal = commit->proposal;
        if (commit->before)
            continue;
        PwResolveContext context =
            pw_fetcher_context(sync->fetcher, commit->evidence->config, proposal->current);
        pw_project_status_follow(&context, proposal->edited,
                                 proposal->kind == PW_PROPOSAL_BLOCK ? proposal->problems : NULL);
    }
}

static bool plan_indexes(Sync *sync, GError **error)
{
    PW_FOREACH(const PwIndexConfig, config, sync->request->indexes)
        propose(sync, config);
    want_pages_of_unplanned(sync);
    if (!pw_planning_run(sync->fetcher, sync->plannings, error))
        return false;
    PW_FOREACH(const PwPlanning, planning, sync->plannings)
        pw_follow_want_hashes(&planning->context);
    if (!pw_fetcher_fetch_wanted(sync->fetcher, error))
        return false;
    PW_FOREACH(const PwPlanning, planning, sync->plannings) {
        PwProposal *proposal = planning->commit->proposal;
        pw_proposal_add_plan(proposal, planning->plan);
        pw_follow_upstream(&planning->context, proposal->edited, proposal->problems);
    }
    follow_statuses(sync);
    return true;
}

static bool has_blocked_files(const PwBlockList *blocked, const PwIndex *index)
{
    g_autoptr(PwEntryArray) entries = pw_block_list_match_index(blocked, index);
    return entries->len > 0;
}

/* The block list holds in every index: those that were not asked for, or have left the config, too.
 * No later sync asks for one of the latter, so each tells what a block has broken there. */
static void propose_for_other_indexes(PwMirror *mirror)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        const PwIndex *index = record->index;
        if (!g_hash_table_size(index->projects) ||
            g_ptr_array_find_with_equal_func(mirror->synced, index->name, g_str_equal, NULL))
            continue;
        if (has_blocked_files(mirror->blocked, index))
            pw_commit_propose(mirror, record, PW_PROPOSAL_BLOCK, NULL);
        else if (!pw_config_index(mirror->config, index->name))
            pw_db_load_open_problems(mirror->db, index->name, PW_SOURCE_GATE, mirror->problems);
    }
}

static bool restore_lost_files(Sync *sync, GError **error)
{
    PwMirror *mirror = sync->mirror;
    PW_FOREACH(PwCommit, commit, pw_mirror_writes(mirror) ? mirror->commits : NULL) {
        PwIndex *index = commit->proposal->edited;
        g_autoptr(PwEntryArray) missing = pw_tree_scan_lost_files(mirror->tree_scan, index);
        g_autoptr(PwEntryArray) lost = pw_entry_array_new();
        PW_FOREACH(PwEntry, entry, missing)
            if (!pw_block_list_match_entry(mirror->blocked, entry))
                pw_entry_array_add(lost, entry);
        unsigned restored = 0;
        if (lost->len && !pw_restore(sync->fetcher, index, lost, &restored, error))
            return false;
    }
    return true;
}

/* After a failure or a partial sync, what is staged may yet be resumed. */
static bool abandon_downloads(Sync *sync, GError **error)
{
    PwMirror *mirror = sync->mirror;
    bool is_complete = sync->request->indexes->len == mirror->config->indexes->len &&
                       !pw_mirror_has_errors(mirror, NULL);
    return !pw_mirror_writes(mirror) || !is_complete || pw_pool_sweep(mirror->pool, true, error);
}

static bool sync_pins(PwMirror *mirror, const PwSyncRequest *request, GError **error)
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
    PW_FOREACH(const char, pattern, mirror->config->unused_defaults)
        pw_problems_add(mirror->problems, PW_PROBLEM_UNUSED_DEFAULTS, NULL, NULL,
                        "%s: [defaults %s] matches no index, so its keys have no effect",
                        mirror->config->path, pattern);
    if (!fetcher || !plan_indexes(&sync, error))
        return false;
    propose_for_other_indexes(mirror);
    return restore_lost_files(&sync, error) && pw_repair_broken_wheels(fetcher, error) &&
           pw_commit_all(mirror, error) && abandon_downloads(&sync, error);
}

static const char *find_obstacle(const Sync *sync, const PwIndexConfig *config)
{
    const PwIndexRecord *record = pw_mirror_record(sync->mirror, config->name);
    if (config->frozen && record->filled)
        return "frozen";
    g_autoptr(GPtrArray) lists =
        record->index->hold ? pw_mirror_read_pins(sync->mirror, config, NULL) : NULL;
    return stays_held(sync, record->index, lists) ? "held" : NULL;
}

/* The incoming wheels come first, so that a pin of an own project sees them. */
bool pw_sync(PwMirror *mirror, const PwSyncRequest *request, GError **error)
{
    g_autoptr(GArray) fed = g_array_new(false, false, sizeof(PwIncomingIndex));
    PW_FOREACH(const PwIndexConfig, config, request->indexes)
        if (config->incoming) {
            PwIncomingIndex index = {config,
                                     find_obstacle(&(Sync){mirror, .request = request}, config)};
            g_array_append_val(fed, index);
        }
    g_autoptr(GPtrArray) additions = g_ptr_array_new();
    bool is_done =
        pw_incoming_take(mirror, fed, additions, error) && sync_pins(mirror, request, error);
    pw_incoming_merge_commits(mirror, additions);
    return is_done;
}
