#include "mirror/tree_scan.h"

#include "base/workers.h"
#include "site/pages.h"

#include <sys/resource.h>
#include <unistd.h>

#define NICENESS 10

typedef struct {
    const PwTreeScan *tree_scan;
    PwIndex *index;
    PwEntryArray *lost; /* PwEntry */
    bool pages_are_current;
} Finding;

struct PwTreeScan {
    const char *root;
    const PwPool *pool;
    PwWorkers *workers;
    GHashTable *findings; /* by the index's name */
};

static void free_finding(void *data)
{
    Finding *finding = data;
    pw_index_free(finding->index);
    pw_entry_array_unref(finding->lost);
    g_free(finding);
}

/* The planning waits for upstream's pages, and then leaves the other cores free for the scan. */
static void give_way(void)
{
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getpid()) + NICENESS);
}

static void scan_files(void *data)
{
    Finding *finding = data;
    give_way();
    g_autoptr(PwEntryArray) files = pw_index_entries(finding->index);
    PW_FOREACH(PwEntry, entry, files)
        if (!pw_pool_has(finding->tree_scan->pool, entry->file))
            pw_entry_array_add(finding->lost, entry);
}

static void scan_pages(void *data)
{
    Finding *finding = data;
    give_way();
    g_autoptr(GPtrArray) faults = pw_pages_verify(finding->tree_scan->root, finding->index);
    finding->pages_are_current = faults->len == 0;
}

PwTreeScan *pw_tree_scan_start(const char *root, const PwPool *pool, const GPtrArray *records)
{
    PwTreeScan *tree_scan = g_new(PwTreeScan, 1);
    *tree_scan = (PwTreeScan){root, pool, pw_workers_new(NULL, NULL),
                              g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_finding)};
    PW_FOREACH(const PwIndexRecord, record, records) {
        if (!pw_index_record_is_published(record))
            continue;
        Finding *finding = g_new(Finding, 1);
        *finding = (Finding){tree_scan, pw_index_copy(record->index), .lost = pw_entry_array_new()};
        g_hash_table_insert(tree_scan->findings, finding->index->name, finding);
        pw_workers_submit(tree_scan->workers, (PwTask){scan_files, .data = finding});
        pw_workers_submit(tree_scan->workers, (PwTask){scan_pages, .data = finding});
    }
    return tree_scan;
}

void pw_tree_scan_free(PwTreeScan *tree_scan)
{
    pw_workers_free(tree_scan->workers);
    g_hash_table_unref(tree_scan->findings);
    g_free(tree_scan);
}

static const Finding *finding_for(PwTreeScan *tree_scan, const PwIndex *index)
{
    pw_workers_wait(tree_scan->workers);
    return g_hash_table_lookup(tree_scan->findings, index->name);
}

PwEntryArray *pw_tree_scan_lost_files(PwTreeScan *tree_scan, const PwIndex *index)
{
    const Finding *finding = finding_for(tree_scan, index);
    PwEntryArray *lost = pw_entry_array_new();
    PW_FOREACH(PwEntry, scanned, finding ? finding->lost : NULL) {
        PwEntry *entry = pw_index_find(index, scanned->name);
        /* It may have been restored since, for another index. */
        if (entry && !pw_pool_has(tree_scan->pool, entry->file))
            pw_entry_array_add(lost, entry);
    }
    return lost;
}

bool pw_tree_scan_found_losses(PwTreeScan *tree_scan)
{
    pw_workers_wait(tree_scan->workers);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, tree_scan->findings);
    for (const Finding *finding; g_hash_table_iter_next(&iter, NULL, (void **)&finding);)
        if (finding->lost->len)
            return true;
    return false;
}

bool pw_tree_scan_pages_are_current(PwTreeScan *tree_scan, const PwIndex *index)
{
    const Finding *finding = finding_for(tree_scan, index);
    return finding && finding->pages_are_current && pw_index_is_unchanged(index, finding->index);
}
