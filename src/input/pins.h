/* Reads pin lists: pip's requirements format, PyTorch's form with "|", and by their names, locks
 * and pyproject.toml. */
#pragma once

#include "model/pin.h"

/* Never fails: a line or a file that cannot be read is an error in the list's `problems`.
 * Messages give a file below `directory` relative to it. */
PwPinList *pw_pins_read(const char *path, const char *directory);
/* The same format, where an empty file is nothing to warn about. */
PwPinList *pw_pins_read_block_list(const char *path, const char *directory);

/* Each limit is for one list with all that it includes. */
#define PW_PINS_MAX_SIZE (64 * 1024 * 1024)
#define PW_PINS_MAX_FILES 10000
#define PW_PINS_MAX_DEPTH 50

/* Like pw_fs_read, which is what the functions above use. */
typedef GBytes *PwPinsLoad(const char *path, size_t limit, GError **error);
/* Gets every file through `load`, and does not warn about an empty list. */
PwPinList *pw_pins_read_with(PwPinsLoad *load, const char *path, const char *directory);
/* For an index. Only this knows which entries of a lock its targets need, and allows URLs. */
PwPinList *pw_pins_read_for(PwPinsLoad *load, const char *path, const PwConfig *mirror,
                            const PwIndexConfig *index);
