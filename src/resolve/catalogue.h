/* What is known of the upstreams, and what the resolver still wants to know. The resolver does no
 * I/O: its caller meets the wants in one batch and asks again. */
#pragma once

#include "model/project.h"

typedef struct {
    GHashTable *projects;       /* name to PwProject */
    GPtrArray *wanted_pages;    /* project names */
    GPtrArray *wanted_metadata; /* PwFile, each to get its metadata or an error */
    GPtrArray *wanted_hashes;   /* PwFile, each to get its SHA-256 or an error */
    GHashTable *wanted;         /* all three, as a set */
    unsigned misses;            /* counts every want, repeated ones too */
} PwCatalogue;

PwCatalogue *pw_catalogue_new(void);
void pw_catalogue_free(PwCatalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCatalogue, pw_catalogue_free)

/* Takes `project`. */
void pw_catalogue_add(PwCatalogue *catalogue, PwProject *project);
/* NULL, and a want, if its page has not been read. */
const PwProject *pw_catalogue_project(PwCatalogue *catalogue, const char *name);
void pw_catalogue_want_metadata(PwCatalogue *catalogue, PwFile *file);
void pw_catalogue_want_hash(PwCatalogue *catalogue, PwFile *file);
void pw_catalogue_clear_wants(PwCatalogue *catalogue);
