/* What is known of the upstreams, and what the resolver still wants to know. The resolver does no
 * I/O: its caller fetches what is wanted in one batch and asks again. */
#pragma once

#include "model/index.h"
#include "model/project.h"

typedef struct {
    PwLink *link; /* has its SHA-256 */
    char *algorithm;
    char *hex; /* NULL while it is wanted; "" if the file could not be had */
} PwDigestWant;

typedef struct {
    GHashTable *offers;           /* see resolve/pinned_links.h; or NULL */
    GHashTable *digests;          /* "SHA256 ALGORITHM" to a PwDigestWant */
    GPtrArray *wanted_digests;    /* PwDigestWant */
    GHashTable *projects;         /* PwProjectKey to PwProject, or to NULL while it is wanted */
    GHashTable *merged;           /* "INDEX/NAME" to a PwProject that is made for one index */
    GHashTable *origins;          /* see pw_catalogue_origins() */
    GPtrArray *wanted_pages;      /* PwProjectKey */
    PwLinkArray *wanted_metadata; /* each to get its metadata or an error */
    PwLinkArray *wanted_hashes;   /* each to get its SHA-256 or an error */
    GHashTable *wanted_links;     /* both, as a set */
    unsigned misses;              /* counts every want, repeated ones too */
} PwCatalogue;

PwCatalogue *pw_catalogue_new(void);
void pw_catalogue_free(PwCatalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCatalogue, pw_catalogue_free)

/* Takes `project`, whose page was wanted. */
void pw_catalogue_add(PwCatalogue *catalogue, PwProject *project);
/* NULL, and a want, if its page has not been read. */
const PwProject *pw_catalogue_project(PwCatalogue *catalogue, const PwUpstream *source,
                                      const char *name);
/* The same, from all the upstreams that the index asks, with one link for each filename. */
const PwProject *pw_catalogue_project_for(PwCatalogue *catalogue, const PwConfig *mirror,
                                          const PwIndexConfig *config, const PwIndex *published,
                                          const char *name);
/* Takes note of where the index's files came from. */
void pw_catalogue_note_origins(PwCatalogue *catalogue, const PwIndex *index);
/* A bit for each PwOrigin that the project has in any such index. */
unsigned pw_catalogue_origins(const PwCatalogue *catalogue, const char *project);
void pw_catalogue_want_metadata(PwCatalogue *catalogue, PwLink *link);
void pw_catalogue_want_hash(PwCatalogue *catalogue, PwLink *link);
/* NULL, and a want, if that digest of the file has not been computed. */
const char *pw_catalogue_digest(PwCatalogue *catalogue, PwLink *link, const char *algorithm);
void pw_catalogue_clear_wants(PwCatalogue *catalogue);
