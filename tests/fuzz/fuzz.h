/* What the libFuzzer targets share. A broken invariant aborts, which the fuzzer reports. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdlib.h>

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

/* A warning from GLib is a finding. G_DEBUG would raise SIGTRAP, at which no input is saved. */
static void fuzz_abort_on_log(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                              const char *message, void *data G_GNUC_UNUSED)
{
    g_printerr("%s\n", message);
    abort();
}

__attribute__((constructor)) static void fuzz_set_up(void)
{
    g_log_set_default_handler(fuzz_abort_on_log, NULL);
}
