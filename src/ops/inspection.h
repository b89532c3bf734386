/* A look at what the indexes have on disk, taken on other cores while a sync makes its plans. */
#pragma once

#include "db/indexes.h"
#include "pool/pool.h"

typedef struct PwInspection PwInspection;

/* `records` holds PwIndexRecord, whose pages are all rendered. Nothing is written. */
PwInspection *pw_inspection_start(const char *root, const PwPool *pool, const GPtrArray *records);
void pw_inspection_free(PwInspection *inspection);

/* These two wait for it to end. */

/* The files of `index` that were published, and that the pool does not have. */
GPtrArray *pw_inspection_lost_files(PwInspection *inspection, const PwIndex *index);
/* Whether `index` is as it was at the start, and had all its pages right. */
bool pw_inspection_vouches_for_pages(PwInspection *inspection, const PwIndex *index);
