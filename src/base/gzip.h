/* gzip with no name and no time in its header, so that the same text gives the same bytes. */
#pragma once

#include "base/error.h"

GBytes *pw_gzip(const void *data, size_t size);
/* Whether `packed` is one whole gzip stream of exactly these bytes. Another build of the library,
 * or another kind of processor, may have packed them in another way. */
bool pw_gzip_holds(GBytes *packed, const void *data, size_t size);
/* At most the first `most` bytes of what `packed` holds, with a NUL after them. NULL if the stream
 * is damaged before that point. */
GBytes *pw_gunzip(GBytes *packed, size_t most);
guint32 pw_crc32(const void *data, size_t size);
