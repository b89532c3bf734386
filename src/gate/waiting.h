/* What becomes of a wheel from an incoming folder that the gate did not accept. */
#pragma once

#include "gate/evidence.h"
#include "gate/proposal.h"

/* Why the wheel is only early, so that other wheels can still make it fit; else NULL. */
char *pw_waiting_reason(const PwProposal *proposal, const PwEvidence *evidence, PwEntry *wheel);
/* The errors that refuse it, with their codes. NULL if the cause may pass, as an outage does. */
char *pw_waiting_explain_refusal(const PwProposal *proposal, PwEntry *wheel);
