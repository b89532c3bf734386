/* A look at what the indexes have on disk, taken on other cores while a sync makes its plans. */
#pragma once

#include "db/indexes.h"
#include "pool/pool.h"

typedef struct PwTreeScan PwTreeScan;

/* `records` holds PwIndexRecord, whose pages are all rendered. Nothing is written. */
PwTreeScan *pw_tree_scan_start(const char *root, const PwPool *pool, const GPtrArray *records);
void pw_tree_scan_free(PwTreeScan *tree_scan);

/* These wait for it to end. */

/* The files of `index` that were published, and that the pool does not have. */
PwEntryArray *pw_tree_scan_lost_files(PwTreeScan *tree_scan, const PwIndex *index);
/* Whether any index lacked a file at the start. */
bool pw_tree_scan_found_losses(PwTreeScan *tree_scan);
/* Whether `index` is as it was at the start, and had all its pages right. */
bool pw_tree_scan_pages_are_current(PwTreeScan *tree_scan, const PwIndex *index);
