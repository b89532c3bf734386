/* Compiled-in tables whose lines read "KEY: WORD, WORD". */
#pragma once

#include "base/array.h"

typedef struct {
    char *key, *word;
} PwDataRow;

/* A PwDataRow for each word of the compiled-in file, in order. Callers keep it for good. */
GArray *pw_data_table_read(const char *path);
