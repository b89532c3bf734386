/* Puts back published files that the pool has lost. */
#pragma once

#include "mirror/fetcher.h"

/* Remakes each of `entries`, which `index` publishes, or fetches it from its upstream or else from
 * a destination. One that cannot be had is an error among the mirror's problems. Counts the others
 * in `restored`. */
bool pw_restore(PwFetcher *fetcher, PwIndex *index, const PwEntryArray *entries, unsigned *restored,
                GError **error);
/* Gives files that were read back from the tree the addresses that the catalogue has for them. */
bool pw_restore_addresses(PwFetcher *fetcher, PwIndex *index, GError **error);
