/* What the libFuzzer targets share. A broken invariant aborts, which the fuzzer reports. */
#pragma once

#include "base/error.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup(size > 0 ? (const char *)data : "", size);
}

/* Ends `text` at its first newline, and returns what follows; "" if nothing does. */
static inline const char *fuzz_cut_line(char *text)
{
    char *newline = strchr(text, '\n');
    if (!newline)
        return "";
    *newline = '\0';
    return newline + 1;
}

/* A parser gives a result or an error, never both or neither. */
static inline bool fuzz_parsed(const void *result, const GError *error)
{
    g_assert_true((result != NULL) != (error != NULL));
    return result != NULL;
}
