/* Sends staged bytes to the disk while the run goes on, so that the admission, which must wait
 * for them, finds little left. It is a head start, and never stands in for that wait. */
#pragma once

#include "base/error.h"

typedef struct PwFlusher PwFlusher;

PwFlusher *pw_flusher_new(void);
void pw_flusher_free(PwFlusher *flusher);

/* Flushes the file now and then. A disk keeps what it is given in a cache of its own, and the
 * flush of one file empties all of that. */
void pw_flusher_note_write(PwFlusher *flusher, const char *path, size_t size);
/* For many small files: flushes the filesystem that holds `folder`. */
void pw_flusher_start_folder(PwFlusher *flusher, const char *folder);
/* The kernel reports a failed write only once, so a failure here lasts for the rest of the run. */
bool pw_flusher_wait(PwFlusher *flusher, GError **error);
