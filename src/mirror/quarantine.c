#include "mirror/quarantine.h"

#include "net/url.h"

/* Its URL without a login, which may change. */
static char *identify(const PwUpstream *upstream)
{
    g_autoptr(PwUrl) url = upstream->url ? pw_url_parse(upstream->url) : NULL;
    return g_strdup(url ? url->shown : upstream->url ?: "");
}

static bool is_source(const PwUpstream *upstream, const PwBan *ban)
{
    g_autofree char *source = identify(upstream);
    return g_str_equal(source, ban->source);
}

/* NULL if it has left the config. */
static const PwUpstream *find_source(const PwConfig *config, const PwBan *ban)
{
    PW_FOREACH(const PwUpstream, upstream, config->upstreams)
        if (is_source(upstream, ban))
            return upstream;
    return is_source(&config->upstream, ban) ? &config->upstream : NULL;
}

/* A folder of wheels that stands in for the upstream knows nothing of quarantines. */
static bool speaks_for(const PwConfig *config, const PwUpstream *upstream, const PwBan *ban)
{
    return is_source(upstream, ban) ||
           (!find_source(config, ban) && !g_str_has_prefix(upstream->url, "file:"));
}

void pw_quarantine_note(PwBlockList *blocked, const PwProject *project)
{
    /* A page that is gone lifts nothing: deletion is how a quarantine of malware ends. */
    if (project->error || (!project->is_quarantined && !project->links->len))
        return;
    for (unsigned i = blocked->bans->len; i-- > 0;) {
        const PwBan *ban = blocked->bans->pdata[i];
        if (ban->kind == PW_BAN_QUARANTINE &&
            g_str_equal(ban->pin->requirement->project, project->name) &&
            speaks_for(blocked->config, project->source, ban))
            g_ptr_array_remove_index(&blocked->bans->untyped, i);
    }
    if (!project->is_quarantined)
        return;
    g_autofree char *source = identify(project->source);
    pw_bans_append(blocked->bans,
                   pw_ban_new(PW_BAN_QUARANTINE, project->name, source, project->status_reason));
}

void pw_quarantine_want_pages(const PwBlockList *blocked, PwCatalogue *catalogue)
{
    PW_FOREACH(const PwBan, ban, blocked->bans)
        if (ban->kind == PW_BAN_QUARANTINE)
            pw_catalogue_project(catalogue,
                                 find_source(blocked->config, ban) ?: &blocked->config->upstream,
                                 ban->pin->requirement->project);
}
