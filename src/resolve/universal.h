/* What `uv lock` and `poetry lock` need beyond an index's targets. They resolve for every platform
 * and for later Pythons, and read the metadata of one file of each release that they consider. */
#pragma once

#include "resolve/plan.h"

/* In a universal index, gives each such requirement that the plan does not meet one file: the
 * smallest of a release. One that cannot be met is a warning. */
void pw_plan_add_universal(PwPlan *plan, const PwResolveContext *context);
