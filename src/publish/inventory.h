/* What the tree has to publish. */
#pragma once

#include "model/index.h"
#include "publish/record.h"

typedef struct {
    const PwIndex *index;
    const char *pages_root; /* the folder that has its pages: root, or one that stands in for it */
} PwRenderedIndex;

/* The files that `indexes` (PwRenderedIndex) link to, their pages, and the pages for people. Pages
 * are hashed. The pool is not, and the record gives the sizes that the indexes do not know. If it
 * is trusted, the files of the pages that it has already are left out. */
PwManifest *pw_inventory_take(const char *root, const GArray *indexes, PwRecord *record,
                              GError **error);
