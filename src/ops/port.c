#include "ops/port.h"

#include "resolve/port.h"

void pw_port_clear(PwPort *port)
{
    g_clear_pointer(&port->planning, pw_planning_free);
    g_clear_pointer(&port->empty, pw_index_free);
    g_free(port->config.name);
}

/* The old index's upstreams may have only the old CUDA's builds. */
static const PwIndexConfig *find_sibling(const PwConfig *config, const PwIndexConfig *index,
                                         PwCuda cuda)
{
    PW_FOREACH(const PwIndexConfig, other, config->indexes)
        if (other->cuda.major == cuda.major && other->cuda.minor == cuda.minor &&
            pw_index_is_sibling(index, other))
            return other;
    return index;
}

bool pw_port(PwMirror *mirror, const PwIndexConfig *index, PwCuda cuda, PwPort *port,
             GError **error)
{
    if (!*index->pins)
        return pw_fail(error, PW_ERROR_USAGE, "%s has no pins to port", index->name);
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!fetcher)
        return false;
    port->config = *index;
    port->config.name = g_strdup_printf("the list for cu%u%u", cuda.major, cuda.minor);
    port->config.cuda = cuda;
    port->config.upstreams = find_sibling(mirror->config, index, cuda)->upstreams;
    port->empty = pw_index_new(port->config.name);
    PwResolveContext context = pw_fetcher_context(fetcher, &port->config, port->empty);
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, index, mirror->problems);
    g_autoptr(GPtrArray) ported = NULL;
    while (!(ported = pw_port_lists(&context, lists, mirror->problems)))
        if (!pw_fetcher_fetch_wanted(fetcher, error))
            return false;

    port->planning = pw_planning_new(fetcher, &port->config, port->empty, ported);
    if (!pw_planning_run_one(fetcher, port->planning, error))
        return false;
    pw_problems_add_all(mirror->problems, port->planning->plan->problems, NULL);
    return true;
}
