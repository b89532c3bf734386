#include "resolve/prefetch.h"

/* What one HTTP/2 connection carries at once. */
#define ONE_ROUND_TRIP 100

/* Without PEP 658, to read a wheel's metadata may be to download it, so little is risked. */
static unsigned batch_size(const PwLink *link, unsigned tried)
{
    return link->offers_metadata ? MAX(tried, MIN(3 * tried, ONE_ROUND_TRIP)) : tried / 4;
}

/* `allowed` may be NULL. */
static void want_next(PwChooser *chooser, const PwSlot *slot, const PwValueSet *allowed,
                      unsigned tried)
{
    const PwDomain *domain = &slot->project->domain;
    const GPtrArray *candidates = slot->ranked.candidates;
    const PwCandidate *previous = g_ptr_array_index(candidates, slot->ranked.position);
    unsigned releases = 0;
    for (unsigned i = slot->ranked.position + 1; i < candidates->len; i++) {
        PwCandidate *candidate = g_ptr_array_index(candidates, i);
        unsigned value = pw_domain_value(domain, candidate);
        const PwLink *link = pw_domain_file(domain, value)->link;
        if (!link || (allowed && !pw_value_set_contains(allowed, value)))
            continue;
        releases += pw_version_compare(previous->version, candidate->version) != 0;
        previous = candidate;
        if (releases > batch_size(link, tried))
            break;
        pw_candidates_prepare(chooser->known, candidate);
    }
}

void pw_prefetch_older(PwTrail *trail, const PwSlot *slot)
{
    const PwFacts *facts = trail->facts;
    unsigned tried = slot->project->tried;
    if (!tried)
        return;
    want_next(facts->chooser, slot, pw_pubgrub_allowed(slot->project->variable), tried);
    /* A failure that has climbed through some projects may well climb through as many more. */
    const PwDependency *above = tried == 1 && facts->retried_projects > 1 ? slot->first->via : NULL;
    for (unsigned i = 0; above && i < facts->retried_projects; i++, above = above->via) {
        PwProjectVariable *project =
            g_hash_table_lookup(facts->projects, above->requirement->project);
        want_next(facts->chooser, pw_trail_slot(trail, project), NULL,
                  facts->retried_files / facts->retried_projects);
    }
}
