#include "resolve/context.h"

bool pw_context_has_upstream(const PwResolveContext *context)
{
    return context->mode == PW_RESOLVE_FROM_UPSTREAM;
}

const PwProject *pw_context_project(const PwResolveContext *context, const char *name)
{
    return pw_catalogue_project_for(context->catalogue, context->mirror, context->config,
                                    context->published, name);
}

unsigned pw_context_misses(const PwResolveContext *context)
{
    return pw_context_has_upstream(context) ? context->catalogue->misses : 0;
}

const char *pw_context_yank_reason(const PwResolveContext *context, const PwFilename *name)
{
    PwEntry *known = pw_index_find_release(context->published, name);
    if (!known && context->old_yanks)
        known = pw_index_find_release(context->old_yanks, name);
    return known ? known->yanked_here : NULL;
}
