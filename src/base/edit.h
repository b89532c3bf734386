/* Changes to parts of a text, and their unified diff. */
#pragma once

#include "base/array.h"

/* The bytes from `start` up to `end` become `text`. */
typedef struct {
    size_t start, end;
    char *text;
} PwEdit;

/* An empty array of PwEdit. They must not overlap, and may be added in any order. */
GArray *pw_edits_new(void);
/* Takes `text`. */
void pw_edits_add(GArray *edits, size_t start, size_t end, char *text);

GString *pw_edits_apply(GArray *edits, GBytes *original);
/* Appends what `patch -p1` and `git apply` need to make the same changes to the file `name`. */
void pw_edits_write_diff(GArray *edits, GBytes *original, const char *name, GString *diff);
