/* The files under ROOT/packages, and the staging area under STATE where they wait, whole or in
 * part, until they are admitted. Only pw_pool_admit(), the deletions and pool/in_place.h write in
 * ROOT. */
#pragma once

#include "model/entry.h"
#include "net/net.h"
#include "pool/contents.h"

typedef struct PwPool PwPool;

/* Touches nothing. `net` may be NULL if nothing is to be fetched. */
PwPool *pw_pool_new(const PwConfig *config, PwNet *net, const PwEvents *events);
/* A pool that stages its files in a folder of their own, which goes when the pool is freed. With a
 * NULL `folder` that is a temporary one, so that a command without the lock can use it. */
PwPool *pw_pool_new_scratch(const PwConfig *config, const char *folder, PwNet *net,
                            const PwEvents *events, GError **error);
/* Leaves a scratch pool's finished downloads where the next sync finds them, if it can. */
void pw_pool_hand_over(PwPool *scratch);
void pw_pool_free(PwPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPool, pw_pool_free)

/* Gives each file its `metadata` or its `error`, in parallel: by PEP 658, else by ranges, else by
 * fetching it, once. With `will_fetch`, a small file is fetched at once, which saves a request. */
void pw_pool_read_metadata(PwPool *pool, const PwLinkArray *links, bool will_fetch);

/* Stages each file, in parallel, unless it is staged or whole in the pool already. Checks it
 * against upstream's hash and size and against its own name. Then it has its true `sha256`,
 * `size`, `metadata` and `metadata_sha256`; else it has an `error`. */
void pw_pool_fetch(PwPool *pool, const PwLinkArray *links);
/* Whether this run has fetched or staged the file. */
bool pw_pool_is_ready(const PwPool *pool, const PwLink *link);
typedef struct {
    PwExamine *examine; /* called on a worker; or NULL */
    /* Called on the main thread, as soon as a file is whole and checked. `facts` may be NULL. */
    void (*on_ready)(PwFile *file, const PwWheelFacts *facts, void *data);
    void *data;
} PwPoolWatch;
void pw_pool_watch(PwPool *pool, PwPoolWatch watch);
/* The path of the file's bytes, staged by this run or stored; NULL if they are neither. */
char *pw_pool_find_copy(const PwPool *pool, PwFile *file);
/* Checks a local wheel, every member's CRC too, and stages a copy. */
PwEntry *pw_pool_stage_local(PwPool *pool, const char *path, GError **error);
/* Reads only a local wheel's metadata, so the entry has no hash. NULL if that cannot be read. */
PwEntry *pw_pool_peek_local(const char *path);
/* Stages an alias wheel. */
bool pw_pool_stage_bytes(PwPool *pool, PwFile *file, GBytes *bytes, GError **error);

/* Makes the staged ones among `files` durable and moves them into the pool, with their metadata.
 * Files count as the same if they have the same SHA-256 and filename. */
bool pw_pool_admit(PwPool *pool, const PwFileArray *files, GError **error);
/* Removes the temporary files of killed runs. With `abandon_downloads`, also whatever is staged,
 * whole or in part, that this run did not ask for. */
bool pw_pool_sweep(PwPool *pool, bool abandon_downloads, GError **error);

/* What pw_pool_verify() has found wrong, as text, by pw_file_pool_path(). Admitting or deleting a
 * file clears its entry. The caller may add what earlier runs found. */
GHashTable *pw_pool_damage(PwPool *pool);
/* That text, or NULL. */
const char *pw_pool_known_damage(const PwPool *pool, PwFile *file);
/* A quick look: the file is in the pool with its size, a wheel has its metadata, and neither is
 * known to be damaged. */
bool pw_pool_has(const PwPool *pool, PwFile *file);
/* Hashes the files and their metadata on all cores. For each file, in order, gives the text of
 * what is wrong with it, or NULL. */
GPtrArray *pw_pool_verify(PwPool *pool, const PwFileArray *files);
/* Every file in the pool, with only its name, `sha256` and `size`. What does not fit the pool's
 * layout is not ours, and is left out. */
PwFileArray *pw_pool_list(const PwPool *pool, GError **error);
/* Fills `metadata` from the pool's copy of it, else from the file itself. */
bool pw_pool_load_metadata(const PwPool *pool, PwLink *link, GError **error);
/* Deletes the files and their metadata. One that is missing is no failure. */
bool pw_pool_delete(PwPool *pool, const PwFileArray *files, GError **error);
