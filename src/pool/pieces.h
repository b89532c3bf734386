/* Some ranges of a remote zip file, which libzip reads as if it had the whole. */
#pragma once

#include "pool/contents.h"
#include "pool/part.h"

typedef struct PwPieces PwPieces;

PwPieces *pw_pieces_new(void);
void pw_pieces_free(PwPieces *pieces);
void pw_pieces_add(PwPieces *pieces, gint64 start, GBytes *bytes);

/* Reads the wheel of `size` bytes. If that needs more of it, `*wanted` is the gap where the first
 * missing byte lies, from that byte on; else it is empty. */
bool pw_pieces_read_wheel(PwPieces *pieces, gint64 size, PwContents *contents, PwExtent *wanted);
