/* A file as an upstream lists it, with what fetching it has shown so far. Reference-counted. */
#pragma once

#include "model/config.h"
#include "model/file.h"

typedef struct {
    PwFilename *name;
    const PwUpstream *source; /* that listed it, or NULL */
    char *url;        /* with no credentials, query or fragment, so it may be shown and stored */
    char *secret_url; /* with its credentials and query, which may be a signature; NULL if it has
                         none */
    char *sha256;     /* NULL until known */
    gint64 size;      /* -1 until known */
    /* NULL if upstream gave a SHA-256. Else what it gave to tell versions of the bytes apart:
     * "md5=HEX" or another digest, "mtime=TIME,size=BYTES" for a file on disk,
     * "page=METADATA_SHA256,UPLOAD_TIME" if the page gives either, "page=,SHA256_OF_URL" for the
     * URL of a pin or a lock, or "". */
    char *validator;
    char *requires_python; /* the page's, else the metadata's; or NULL */
    char *upload_time;     /* ISO 8601 in UTC, or NULL */
    char *yanked;          /* the reason, which may be "", or NULL if it is not yanked */
    bool is_loose; /* it is in a folder or a bare list of links, which cannot say if it is yanked */
    char *project_status; /* as for a PwEntry */

    bool may_lack_label;    /* in its metadata; so for a file that a URL or a lock names */
    gint64 available_since; /* in Unix seconds, for `cooldown`; 0 if that is not in use */

    bool offers_metadata;  /* upstream serves URL.metadata (PEP 658) */
    char *metadata_sha256; /* the page's, and the true one once the wheel is fetched */
    PwMetadata *metadata;  /* NULL until read */
    /* Why it could not be read or fetched. PW_ERROR_INVALID rules the file out; any other code
     * fails the pins that need it. The message names the file, unless the host is unreachable. */
    GError *error;
    bool was_refused; /* the error is one that an expired signature would cause */
} PwLink;

PwLink *pw_link_new(const char *filename, GError **error);
/* A link that leads to the same bytes again. */
PwLink *pw_link_for_file(PwFile *file);
PwLink *pw_link_ref(const PwLink *link);
void pw_link_unref(PwLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLink, pw_link_unref)
PW_DEFINE_ARRAY(PwLinkArray, pw_link_array, PwLink, pw_link_unref)

/* The URL to request. */
const char *pw_link_address(const PwLink *link);
/* Makes `link` lead where `listed` does, with the same upstream's login. */
void pw_link_take_address(PwLink *link, const PwLink *listed);
/* From "ALGORITHM:HEX", for a link that has no digest yet. */
void pw_link_set_hash(PwLink *link, const char *hash);
/* Whether there is a digest to check the bytes against. */
bool pw_link_has_digest(const PwLink *link);
/* Gives a link that has no digest the validator that its page's other facts make. */
void pw_link_set_page_validator(PwLink *link);

/* What is known of the file so far. It borrows from the link, and lasts until that changes. */
PwFileFields pw_link_file(const PwLink *link);
/* Refs `metadata`, and takes Requires-Python from it if the page gave none. */
void pw_link_set_metadata(PwLink *link, const PwMetadata *metadata);

/* Stable, in the order of pw_filename_compare(). */
void pw_link_array_sort(PwLinkArray *links);
/* In a sorted array. */
PwLink *pw_link_array_find(const PwLinkArray *links, const PwFilename *name);
