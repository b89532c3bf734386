/* Asks for metadata ahead of a search that is walking back through a project's versions. */
#pragma once

#include "resolve/trail.h"

/* The release that `slot` is trying has to wait. If others were tried before it, wants the next
 * ones too: the more were tried, the more, so that the rounds grow with the logarithm. */
void pw_prefetch_older(PwTrail *trail, const PwSlot *slot);
