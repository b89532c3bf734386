#include "resolve/prefetch.h"

/* What one HTTP/2 connection carries at once. */
#define ONE_ROUND_TRIP 100

/* Without PEP 658, to read a wheel's metadata may be to download it, so little is risked. */
static unsigned batch_size(const PwLink *link, unsigned tried)
{
    return link->offers_metadata ? MAX(tried, MIN(3 * tried, ONE_ROUND_TRIP)) : tried / 4;
}

void pw_prefetch_older(PwChooser *chooser, const PwDomain *domain, const PwRanked *ranked,
                       const PwValueSet *allowed, unsigned tried)
{
    const PwCandidate *previous = g_ptr_array_index(ranked->candidates, ranked->position);
    unsigned releases = 0;
    for (unsigned i = ranked->position + 1; tried && i < ranked->candidates->len; i++) {
        PwCandidate *candidate = g_ptr_array_index(ranked->candidates, i);
        unsigned value = pw_domain_value(domain, candidate);
        const PwLink *link = pw_domain_file(domain, value)->link;
        if (!link || !pw_value_set_contains(allowed, value))
            continue;
        releases += pw_version_compare(previous->version, candidate->version) != 0;
        previous = candidate;
        if (releases > batch_size(link, tried))
            break;
        pw_candidates_prepare(chooser->known, candidate);
    }
}
