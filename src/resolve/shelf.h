/* The files that one index can choose from: upstream's, merged with those it has published. */
#pragma once

#include "resolve/scope.h"

typedef struct PwOffer PwOffer;

typedef struct {
    PwFile *file;   /* the published one, else upstream's; NULL for an alias that is not yet made */
    PwFile *listed; /* upstream's file of that name, or NULL */
    const char *project;
    const PwVersion *version;
    bool yanked;
    const PwOffer *real; /* what an alias stands for */
    const char *rename_reason;
} PwCandidate;

struct PwOffer {
    const char *project;
    const PwProject *upstream; /* NULL if it was not asked */
    GPtrArray *candidates;     /* PwCandidate, oldest first */
};

typedef enum {
    PW_READY,
    PW_PENDING, /* the catalogue has a want for it */
    PW_FAILED,  /* and no other version may stand in */
} PwReadiness;

typedef struct {
    const PwScope *scope;
    GHashTable *offers, *published_offers, *aliases;
    GStringChunk *texts;
    GHashTable *warnings;  /* a set of texts */
    const char *failure;   /* why the last PW_FAILED */
    bool upstream_is_down; /* and whether the same failure meets every pin */
} PwShelf;

PwShelf *pw_shelf_new(const PwScope *scope);
void pw_shelf_free(PwShelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwShelf, pw_shelf_free)

PwReadiness pw_shelf_offer(PwShelf *shelf, const char *project, const PwOffer **offer);
/* The published files alone, without asking upstream. */
const PwOffer *pw_shelf_published(PwShelf *shelf, const char *project);
/* The same object each time for one name and version. */
PwCandidate *pw_shelf_alias(PwShelf *shelf, const char *project, const PwOffer *real,
                            const PwCandidate *release, const char *reason);
/* When ready, the candidate has a file, and the file has its metadata. */
PwReadiness pw_shelf_prepare(PwShelf *shelf, PwCandidate *candidate);

/* A text that lasts as long as the shelf. */
const char *pw_shelf_text(PwShelf *shelf, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pw_shelf_warn(PwShelf *shelf, const char *text);

/* The position of the first candidate that is not older than `version`. */
unsigned pw_offer_position(const PwOffer *offer, const PwVersion *version);
/* Whether upstream's file has the published one's bytes. PW_PENDING if only its hash can tell. */
PwReadiness pw_listed_is_published(const PwFile *listed, const PwFile *published);
char *pw_listed_describe_change(const PwFile *listed, const PwFile *published);
