/* What it takes to build the sdists of a plan with no other index. */
#pragma once

#include "resolve/plan.h"

/* Adds that to the plan. The requirements of each sdist are resolved apart from all else, as an
 * installer does for an isolated build. Those that cannot be met are a warning. */
void pw_plan_add_builds(PwPlan *plan, const PwResolveContext *context);
