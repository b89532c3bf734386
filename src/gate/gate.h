/* The one place that decides what an index may become, whichever command asks. No I/O. */
#pragma once

#include "gate/evidence.h"
#include "gate/proposal.h"

/* Applies the block list, yanks and `keep`, runs every check, and refuses whatever brings an
 * error, until nothing more is refused. May be called again after plans have been added.
 * PW_PROPOSAL_RECORD needs no evidence. */
void pw_gate_judge(PwProposal *proposal, const PwEvidence *evidence);

/* A first look, before anything is downloaded: refuses those pins of `plan` that have a denied
 * problem, or that bring a file which its name alone rules out. The errors join the plan's. */
void pw_gate_screen_plan(const PwProposal *proposal, const PwEvidence *evidence, PwPlan *plan);
/* Likewise for one wheel. False if it is refused; the errors then join the proposal's. */
bool pw_gate_screen_wheel(PwProposal *proposal, const PwEvidence *evidence, PwEntry *wheel);
