/* Reads a shared library of any processor. */
#pragma once

#include "inspect/bytes.h"
#include "model/facts.h"

#define PW_MAX_ELF_TABLES_SIZE ((guint64)256 << 20)

/* Fails with PW_ERROR_INVALID if the file is cut, odd or no library. */
PwLibrary *pw_elf_read(const PwByteSource *source, const char *path, GError **error);
