/* Fetches what kept and added wheels lack, so that a sync keeps a whole index installable. */
#pragma once

#include "mirror/fetcher.h"

/* Has the gate judge each proposal of a sync, and adds to it a plan for the wheels that the gate
 * found broken. What upstream cannot supply stays an open problem. */
bool pw_repair_broken_wheels(PwFetcher *fetcher, GError **error);
