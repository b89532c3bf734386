#include "ops/add.h"

#include "mirror/addition.h"

bool pw_add(PwMirror *mirror, const PwIndexConfig *index, char **paths, GError **error)
{
    PwIndexRecord *record = pw_mirror_record(mirror, index->name);
    if (!pw_commit_has_place(mirror, record))
        return true;
    g_autoptr(PwAdder) adder = pw_adder_new(mirror, error);
    if (!adder)
        return false;
    g_autoptr(PwOffers) offers = pw_offers_new();
    for (char **path = paths; *path; path++) {
        PwOffer *offer = pw_adder_stage(adder, *path, error);
        if (!offer)
            return false;
        pw_offers_append(offers, offer);
    }
    const PwCommit *commit = pw_adder_propose(adder, record, offers, error);
    return commit && pw_adder_admit(adder, commit, offers, error);
}
