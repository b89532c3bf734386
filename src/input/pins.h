/* Reads pin lists: pip's requirements format, and PyTorch's form with "|". */
#pragma once

#include "model/pin.h"

/* Never fails: a line or a file that cannot be read is an error in the list's `problems`.
 * Messages give a file below `directory` relative to it. */
PwPinList *pw_pins_read(const char *path, const char *directory);
/* The same format, where an empty file is nothing to warn about. */
PwPinList *pw_pins_read_block_list(const char *path, const char *directory);
