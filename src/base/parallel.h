/* Loops whose turns are independent of each other, on all cores. */
#pragma once

#include <glib.h>

typedef void (*PwTurnFunc)(unsigned turn, void *data);

/* Returns when every turn below `count` is done. A few are all done by the calling thread. */
void pw_parallel_for(unsigned count, PwTurnFunc work, void *data);
