/* What an index's pins get from it, with no network. */
#pragma once

#include "mirror/mirror.h"
#include "resolve/plan.h"

/* Where the pins leave a choice, it is made as in the last sync. */
PwPlan *pw_mirror_pinned(PwMirror *mirror, const PwIndex *index);
