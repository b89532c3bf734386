/* Judges what a page says, by the same rules whether it is HTML or JSON. */
#pragma once

#include "model/project.h"

/* The best digest that a page gives for one file. Starts as {0}. */
typedef struct {
    const char *algorithm; /* NULL if there is none that we know */
    char hex[129];
    const char *malformed; /* the algorithm of a value that is no digest, or NULL */
} PwHashes;

/* An unknown algorithm and an empty value are ignored. `value` is NULL if it was no text. */
void pw_hashes_add(PwHashes *hashes, const char *algorithm, const char *value);
/* Reads "sha256=HEX", and several such with "&" between them. `text` may be NULL. */
void pw_hashes_add_text(PwHashes *hashes, const char *text);

/* One link as written. Only `href` is never NULL. */
typedef struct {
    const char *filename; /* NULL for the one that `href` ends in */
    const char *href;
    const char *requires_python, *upload_time, *yanked;
    gint64 size; /* or -1 */
    bool offers_metadata;
    PwHashes hashes, metadata_hashes;
} PwRawLink;

/* By its ending. Eggs count too, though we never take one. */
bool pw_listing_is_distribution(const char *filename);

typedef struct PwListing PwListing;

PwListing *pw_listing_new(PwProject *project, const char *page_url, GError **error);
void pw_listing_free(PwListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwListing, pw_listing_free)

/* Takes, skips or refuses the link. Fails only past PW_PAGE_MAX_FILES. */
bool pw_listing_add(PwListing *listing, const PwRawLink *raw, GError **error);
/* Whether any link so far is to a distribution, of whichever project and kind. */
bool pw_listing_has_distributions(const PwListing *listing);
/* Whether the page may be an index's list of projects; an entry of that list, whose `name` may be
 * NULL; and whether there is any so far. */
bool pw_listing_wants_projects(const PwListing *listing);
void pw_listing_add_project(PwListing *listing, const char *name);
bool pw_listing_has_projects(const PwListing *listing);
/* The first call counts, also for the links before it. */
void pw_listing_set_base(PwListing *listing, const char *href);
/* PEP 792. Either may be NULL, which leaves what is known. */
void pw_listing_set_status(PwListing *listing, const char *status, const char *reason);
/* Of a fault in the page as a whole. */
void pw_listing_warn(PwListing *listing, const char *text);
/* PEP 629: fails for a later major version, and warns of a later minor. `version` may be NULL. */
bool pw_listing_check_version(PwListing *listing, const char *version, GError **error);
/* Resolves the links, and hands them and the warnings to the project. */
bool pw_listing_finish(PwListing *listing, GError **error);
