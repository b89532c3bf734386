/* Copies a struct and its strings into one allocation, which is quicker to make and to read. */
#pragma once

#include <glib.h>

/* The arguments after `fields` are the addresses of its string members, whose values may be NULL.
 * g_free() frees the copy and the strings. */
#define PW_COPY_WITH_STRINGS(fields, ...)                                                          \
    pw_copy_with_strings(fields, sizeof *(fields), (char *const *const[]){__VA_ARGS__, NULL})

void *pw_copy_with_strings(const void *fields, size_t size, char *const *const *members);
