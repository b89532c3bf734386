#include "ops/inspection.h"

#include "base/workers.h"
#include "site/pages.h"

typedef struct {
    const PwInspection *inspection;
    PwIndex *index;
    GPtrArray *lost; /* PwFile */
    bool has_sound_pages;
} Finding;

struct PwInspection {
    const char *root;
    const PwPool *pool;
    PwWorkers *workers;
    GHashTable *findings; /* by the index's name */
};

static void free_finding(void *data)
{
    Finding *finding = data;
    pw_index_free(finding->index);
    g_ptr_array_unref(finding->lost);
    g_free(finding);
}

static void inspect(void *data)
{
    Finding *finding = data;
    g_autoptr(GPtrArray) files = pw_index_files(finding->index);
    for (unsigned i = 0; i < files->len; i++)
        if (!pw_pool_has(finding->inspection->pool, files->pdata[i]))
            g_ptr_array_add(finding->lost, files->pdata[i]);
    g_autoptr(GPtrArray) faults = pw_pages_verify(finding->inspection->root, finding->index);
    finding->has_sound_pages = faults->len == 0;
}

PwInspection *pw_inspection_start(const char *root, const PwPool *pool, const GPtrArray *records)
{
    PwInspection *inspection = g_new(PwInspection, 1);
    *inspection =
        (PwInspection){root, pool, pw_workers_new(NULL, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_finding)};
    for (unsigned i = 0; i < records->len; i++) {
        const PwIndexRecord *record = records->pdata[i];
        if (!record->stored || record->retired)
            continue;
        Finding *finding = g_new(Finding, 1);
        *finding = (Finding){inspection, pw_index_copy(record->index), .lost = g_ptr_array_new()};
        g_hash_table_insert(inspection->findings, finding->index->name, finding);
        pw_workers_submit(inspection->workers, (PwTask){inspect, .data = finding});
    }
    return inspection;
}

void pw_inspection_free(PwInspection *inspection)
{
    pw_workers_free(inspection->workers);
    g_hash_table_unref(inspection->findings);
    g_free(inspection);
}

static const Finding *finding_for(PwInspection *inspection, const PwIndex *index)
{
    pw_workers_wait(inspection->workers);
    return g_hash_table_lookup(inspection->findings, index->name);
}

GPtrArray *pw_inspection_lost_files(PwInspection *inspection, const PwIndex *index)
{
    const Finding *finding = finding_for(inspection, index);
    GPtrArray *lost = pw_file_array_new();
    for (unsigned i = 0; finding && i < finding->lost->len; i++) {
        const PwFile *file = pw_index_find(index, ((PwFile *)finding->lost->pdata[i])->name);
        /* It may have been restored since, for another index. */
        if (file && !pw_pool_has(inspection->pool, file))
            g_ptr_array_add(lost, pw_file_ref(file));
    }
    return lost;
}

bool pw_inspection_vouches_for_pages(PwInspection *inspection, const PwIndex *index)
{
    const Finding *finding = finding_for(inspection, index);
    return finding && finding->has_sound_pages && pw_index_is_unchanged(index, finding->index);
}
