/* Turns local wheels into a proposal, for `add` and for the incoming folders. */
#pragma once

#include "mirror/commit.h"
#include "mirror/fetcher.h"

typedef struct {
    char *path;
    PwEntry *wheel;  /* NULL if it could not be staged */
    GError *failure; /* why */
    bool is_planned; /* the gate's first look let it through, in the last proposal */
} PwOffer;

void pw_offer_free(PwOffer *offer);
PW_DEFINE_ARRAY(PwOffers, pw_offers, PwOffer, pw_offer_free)

typedef struct {
    PwMirror *mirror;
    PwPool *staged;     /* the copies of the local wheels */
    PwFetcher *fetcher; /* NULL until a wheel needs something from upstream */
} PwAdder;

PwAdder *pw_adder_new(PwMirror *mirror, GError **error);
void pw_adder_free(PwAdder *adder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwAdder, pw_adder_free)

/* Checks and copies the wheel. A bad one is an offer too; only a signal gives NULL. */
PwOffer *pw_adder_stage(PwAdder *adder, const char *path, GError **error);
/* Reads only its metadata, so the offer has no hash and serves only for a trial. NULL if that
 * cannot be read. */
PwOffer *pw_offer_peek(const char *path);
/* Proposes the wheels with what they need, and has the gate judge that. */
PwCommit *pw_adder_propose(PwAdder *adder, PwIndexRecord *record, const PwOffers *offers,
                           GError **error);
/* Moves the wheels that the gate accepted into the pool. It must come before the commit. */
bool pw_adder_admit(PwAdder *adder, const PwCommit *commit, const PwOffers *offers, GError **error);
