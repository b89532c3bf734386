/* Reads a page's .gz back. */
#pragma once

#include <glib.h>

/* At most the first `most` bytes of what `packed` holds, with a NUL after them. NULL if the stream
 * is damaged before that point. */
GBytes *pw_gunzip(GBytes *packed, size_t most);
