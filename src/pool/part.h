/* A staged file while it fills, in any order, and is hashed, in order. One thread at a time. */
#pragma once

#include "base/digest.h"

#include <stdatomic.h>

/* The size of a write, and what ranges are aligned to. */
#define PW_BLOCK_SIZE ((gint64)1024 * 1024)

typedef struct {
    char *path;
    char *other_algorithm; /* of upstream's digest, if that is no SHA-256; or NULL */
    PwDigest *sha256, *other;
    gint64 hashed;
    GError *error;          /* the first, which pw_part_finish() reports */
    atomic_bool has_failed; /* any thread may look */
} PwPart;

typedef struct {
    gint64 start, end;
} PwExtent;

void pw_part_clear(PwPart *part);

/* Drops the bytes so far. `validator`, or NULL, tells a later run which version the new ones are.
 */
void pw_part_restart(PwPart *part, const char *validator);
/* `whole` is where the file's first gap is after this write. */
void pw_part_write(PwPart *part, gint64 offset, const void *data, size_t size, gint64 whole);
/* Starts again, with the bytes of another file. Returns how many, but stops once past `most`. */
gint64 pw_part_copy(PwPart *part, const char *source, gint64 most);
/* Gives the digests of the first `size` bytes. The part can then be filled anew. */
bool pw_part_finish(PwPart *part, gint64 size, char **sha256, char **other, GError **error);

/* What an earlier run left to do, as sorted PwExtent. The last one is never empty, and ends at
 * `size`, which may be -1. */
GArray *pw_part_gaps(const PwPart *part, gint64 size);
/* What pw_part_restart() was told, or NULL. */
char *pw_part_validator(const PwPart *part);
void pw_part_forget_validator(const PwPart *part);
