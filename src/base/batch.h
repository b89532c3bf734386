/* Puts many files in place, each one atomically and in the order given, with one flush for all.
 * Bytes are durable before a name leads to them. */
#pragma once

#include "base/error.h"

#define PW_BATCH_SCRATCH ".pinwheel-tmp"

typedef struct PwBatch PwBatch;

/* Temporary files go to a folder in `top`, and a file that belongs on another
 * filesystem is copied a second time. */
PwBatch *pw_batch_new(const char *top);
/* Discards what was not committed. */
void pw_batch_free(PwBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwBatch, pw_batch_free)

bool pw_batch_write(PwBatch *batch, const char *path, GBytes *bytes, GError **error);
bool pw_batch_copy(PwBatch *batch, const char *source, const char *path, GError **error);
/* A hard link. It fails, and adds nothing, where the filesystem allows none. */
bool pw_batch_link(PwBatch *batch, const char *source, const char *path, GError **error);
/* `source` goes away at the commit, and stays if there is none. It may be on another filesystem. */
bool pw_batch_move(PwBatch *batch, const char *source, const char *path, GError **error);
/* Also removes the directories that this leaves empty. */
void pw_batch_remove(PwBatch *batch, const char *path);
/* Makes the missing directories. After a failure, a leading part of the batch may be in place. */
bool pw_batch_commit(PwBatch *batch, GError **error);

/* Removes the temporary files that a killed run left in `top`. */
bool pw_batch_sweep(const char *top, GError **error);
