/* A list of files: those that the tree has to publish, or those that we have put at a destination.
 */
#pragma once

#include "base/error.h"
#include "model/revision.h"

typedef struct {
    gint64 size;
    char *sha256;       /* at a destination, NULL while we are not sure what arrived */
    const char *source; /* in an inventory, the local folder that it is sent from */
} PwManifestFile;

/* The four files of one project in one index. */
typedef struct {
    unsigned rank;     /* as in pw_index_ranks() */
    GHashTable *links; /* short ids of what it links to; at a destination, of what it surely does */
} PwManifestPage;

typedef struct {
    GHashTable *files; /* path below the root to PwManifestFile */
    GHashTable *pages; /* "INDEX/PROJECT" to PwManifestPage */
    /* At a destination: the last revision that a publish began to send, and whether all of it
     * arrived. NULL if release 1.0 wrote the manifest, or if nothing was ever sent. */
    PwRevision *revision;
    bool is_complete;
    GString *unread; /* the files of the pool that are not in `files` yet */
} PwManifest;

PwManifest *pw_manifest_new(void);
void pw_manifest_free(PwManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwManifest, pw_manifest_free)

/* Each replaces what was there. A new page has no links. */
PwManifestFile *pw_manifest_put_file(PwManifest *manifest, const char *path, gint64 size,
                                     const char *sha256);
PwManifestPage *pw_manifest_put_page(PwManifest *manifest, const char *directory, unsigned rank);
/* Each is NULL if there is none. */
PwManifestFile *pw_manifest_file(const PwManifest *manifest, const char *path);
const PwManifestPage *pw_manifest_page_of(const PwManifest *manifest, const char *path);

/* A page's `links` hold this many digits of each SHA-256. */
#define PW_LINK_ID_LENGTH 12
/* Whether a page links to one of these paths in the pool. */
bool pw_manifest_links_to_any(const PwManifest *manifest, const GPtrArray *paths);

/* JSON, the same bytes for the same list. */
GBytes *pw_manifest_format(const PwManifest *manifest);
/* NULL if the text is damaged, or has a path that could lead out of the tree. */
PwManifest *pw_manifest_parse(GBytes *bytes);
/* A parsed manifest lacks the files of the pool until this reads them: all, or the set `only`. */
void pw_manifest_read_pool(PwManifest *manifest, GHashTable *only);
/* Relative, and with no hidden part, ".." or control character. */
bool pw_manifest_path_is_safe(const char *path);
