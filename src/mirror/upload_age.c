#include "mirror/upload_age.h"

#include "base/clock.h"

static bool has_cooldown(const PwConfig *config)
{
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        if (index->cooldown)
            return true;
    return false;
}

static void set_for_links(PwCache *cache, const PwLinkArray *links, gint64 now)
{
    PW_FOREACH(PwLink, link, links)
        link->available_since = link->upload_time ? pw_clock_parse(link->upload_time)
                                                  : pw_cache_first_sight(cache, link, now);
}

void pw_upload_age_set(const PwConfig *config, PwCache *cache, const PwProject *project, gint64 now)
{
    if (!has_cooldown(config))
        return;
    set_for_links(cache, project->links, now);
    set_for_links(cache, project->variants, now);
}
