/* A whole plan: what the pins need, and then what builds and lockers need beside that. */
#include "resolve/builds.h"
#include "resolve/universal.h"

PwPlan *pw_plan_make(const PwResolveContext *context, const GPtrArray *lists)
{
    unsigned misses = pw_context_misses(context);
    g_autoptr(PwPlan) plan = pw_plan_solve(context, lists);
    if (plan) {
        pw_plan_add_builds(plan, context);
        pw_plan_add_universal(plan, context);
    }
    return pw_context_misses(context) != misses ? NULL : g_steal_pointer(&plan);
}
