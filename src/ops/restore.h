/* Puts back published files that the pool has lost. */
#pragma once

#include "ops/supply.h"

/* Fetches or remakes each of `files`, which `index` publishes. One that cannot be had is an error
 * among the mirror's problems. Counts the others in `restored`. */
bool pw_restore(PwSupply *supply, PwIndex *index, const GPtrArray *files, unsigned *restored,
                GError **error);
/* Gives files that were read back from the tree the addresses that the catalogue has for them. */
bool pw_restore_addresses(PwSupply *supply, PwIndex *index, GError **error);
