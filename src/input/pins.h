/* Reads pin lists: pip's requirements format, PyTorch's form with "|", and by their names, locks
 * and pyproject.toml. */
#pragma once

#include "model/pin.h"

/* Each limit is for one list with all that it includes. */
#define PW_PINS_MAX_SIZE (64 * 1024 * 1024)
#define PW_PINS_MAX_FILES 10000
#define PW_PINS_MAX_DEPTH 50

/* Like pw_fs_read. */
typedef GBytes *PwPinsLoad(const char *path, size_t limit, GError **error);
/* Never fails: a line or a file that cannot be read is an error in the list's `problems`. The index
 * tells which entries of a lock are needed. */
PwPinList *pw_pins_read_for(PwPinsLoad *load, const char *path, const PwConfig *mirror,
                            const PwIndexConfig *index);
/* A requirements file that may be empty, and whose names may have "*". Messages give a file below
 * `directory` relative to it. */
PwPinList *pw_pins_read_block_list(const char *path, const char *directory);
