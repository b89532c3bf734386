/* Judges each pin by its failures, and words the errors and gaps. */
#pragma once

#include "resolve/list_solver.h"
#include "resolve/plan.h"

/* Adds an outcome for each pin of the results (PwListResult), and their problems, to the plan. */
void pw_pin_errors_report(PwPlan *plan, const PwResolveContext *context, const GPtrArray *results);
