/* What the tree has to publish. */
#pragma once

#include "model/index.h"
#include "publish/manifest.h"

/* The files that `indexes` (PwIndex) link to, their pages, and the pages for people. Pages are
 * hashed; the pool is taken at the indexes' word. */
PwManifest *pw_inventory_take(const char *root, const GPtrArray *indexes, GError **error);
/* Reads a file of the pool, and fails unless it is as listed. */
bool pw_inventory_check(const char *root, const char *path, const PwManifestFile *file,
                        GError **error);
