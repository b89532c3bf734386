/* Reads a remote wheel's metadata by range requests. */
#pragma once

#include "pool/internal.h"

/* Gives the file its `metadata`, or an `error` if its host is down, or neither if only the whole
 * file can tell. A reply that brings the whole file becomes its download. */
void pw_peek_start(PwPool *pool, PwLink *link, bool will_fetch);
