/* Digests other than SHA-256, for pins and locks that give no other. */
#pragma once

#include "mirror/fetcher.h"

/* Computes those that the catalogue wants, from the cache, else from the file. */
void pw_digests_compute(PwFetcher *fetcher);
