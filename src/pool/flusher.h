/* Sends staged bytes to the disk while the run goes on, so that the admission, which must wait
 * for them, finds little left. It is a head start, and never stands in for that wait. */
#pragma once

#include "base/error.h"

typedef struct PwFlusher PwFlusher;

PwFlusher *pw_flusher_new(void);
void pw_flusher_free(PwFlusher *flusher);

/* Now and then these two start a flush: of the file, and of the filesystem that holds the folder.
 */
void pw_flusher_note_write(PwFlusher *flusher, const char *path, size_t size);
void pw_flusher_note_file(PwFlusher *flusher, const char *folder);
/* No more files are expected. */
void pw_flusher_note_end(PwFlusher *flusher, const char *folder);
/* The kernel reports a failed write only once, so a failure here lasts for the rest of the run. */
bool pw_flusher_wait(PwFlusher *flusher, GError **error);
