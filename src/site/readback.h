/* Reads the published tree back, for when the database is lost or behind. */
#pragma once

#include "model/index.h"

/* The snapshot that the tree shows of an index; 0 if it does not say. Cheap. */
unsigned pw_readback_snapshot(const char *root, const char *index);
/* Whether the index has its own page, and whether it has a state.json. */
bool pw_readback_has_index(const char *root, const char *index);
bool pw_readback_has_state(const char *root, const char *index);
/* The names of the indexes that have pages under `root`, but not inside another mirror there. */
GPtrArray *pw_readback_find_indexes(const char *root, GError **error);
/* The index's files have all but `url`, `validator` and `metadata`. A page that cannot be read is
 * named in `damage`, as text. */
PwIndex *pw_readback_index(const char *root, const char *index, GPtrArray *damage, GError **error);
