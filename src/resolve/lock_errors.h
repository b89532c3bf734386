/* The files of a lock that its targets would install, and that cannot be had. */
#pragma once

#include "resolve/candidates.h"
#include "resolve/plan.h"

/* Each is an error, even where another file of its release would install. */
void pw_lock_errors_report(PwPlan *plan, PwCandidates *known);
