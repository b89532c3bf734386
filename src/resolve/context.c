#include "resolve/context.h"

#include "resolve/pinned_links.h"

bool pw_context_has_upstream(const PwResolveContext *context)
{
    return context->mode == PW_RESOLVE_FROM_UPSTREAM;
}

bool pw_context_follows_dependencies(const PwResolveContext *context, const GPtrArray *pins)
{
    return context->config->dependencies && !pw_pins_are_locked(pins);
}

const PwProject *pw_context_project(const PwResolveContext *context, const char *name)
{
    const PwProject *listed = pw_catalogue_project_for(context->catalogue, context->mirror,
                                                       context->config, context->published, name);
    return pw_pinned_links_merge(context->catalogue, context->config->name, listed);
}

unsigned pw_context_misses(const PwResolveContext *context)
{
    return pw_context_has_upstream(context) ? context->catalogue->misses : 0;
}

const char *pw_context_yank_reason(const PwResolveContext *context, const PwFilename *name)
{
    if (!context->old_yanks || pw_index_find_release(context->published, name))
        return pw_index_yank_for(context->published, name);
    return pw_index_yank_for(context->old_yanks, name);
}

const char *pw_context_denied_flaw(const PwResolveContext *context, const char *project,
                                   const PwVersion *version)
{
    const PwPolicy *policy = &context->config->policy;
    if (!context->advisories || !pw_policy_may_deny(policy, PW_PROBLEM_VULNERABLE))
        return NULL;
    PW_FOREACH(const PwFlaw, flaw, pw_advisories_find(context->advisories, project, version))
        if (pw_flaw_severity(flaw, project, policy) == PW_SEVERITY_ERROR)
            return flaw->ids[0];
    return NULL;
}
