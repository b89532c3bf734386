/* `keep`: which older releases leave an index. */
#pragma once

#include "gate/evidence.h"
#include "gate/proposal.h"

/* Drops from `next` the versions past `keep`, but none that a pin or a kept wheel needs, and none
 * at all while the index is held or a pin list is empty or unreadable. False if none is dropped. */
bool pw_keep_apply(const PwProposal *proposal, const PwEvidence *evidence, PwIndex *next);
