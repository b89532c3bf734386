/* The headers of a reply that we use. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Starts as zeros. */
typedef struct {
    char *content_type, *content_encoding, *content_range, *accept_ranges, *etag, *last_modified;
} PwHeaders;

/* Takes one line as it came. A status line starts afresh. */
void pw_headers_read_line(PwHeaders *headers, const char *line, size_t size);
void pw_headers_clear(PwHeaders *headers);

/* Reads Content-Range. A `total` that the server does not know is -1. */
bool pw_headers_range(const PwHeaders *headers, gint64 *start, gint64 *total);
/* A strong ETag, else Last-Modified, else NULL. */
const char *pw_headers_validator(const PwHeaders *headers);
