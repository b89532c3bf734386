/* The bytes of a library, which is too large to hold in memory. */
#pragma once

#include "base/error.h"

/* A view has at least this many bytes, unless the end comes first. */
#define PW_LEAST_VIEW 64

typedef struct {
    guint64 size;
    /* The bytes from `offset`, which is below `size`, until the next call. Going on is cheap, and
     * going back is not. NULL on failure. */
    const guint8 *(*view)(void *data, guint64 offset, size_t *length, GError **error);
    void *data;
} PwByteSource;
