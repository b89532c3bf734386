#include "net/headers.h"

static void keep_if_named(char **slot, const char *name, const char *line, size_t size)
{
    size_t length = strlen(name);
    if (size < length || g_ascii_strncasecmp(line, name, length) != 0)
        return;
    g_free(*slot);
    /* Validators are sent back, so nothing in them may end a header line. */
    *slot = g_strstrip(g_strdelimit(g_strndup(line + length, size - length), "\r\n", ' '));
}

void pw_headers_read_line(PwHeaders *headers, const char *line, size_t size)
{
    if (size > strlen("HTTP/") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0)
        pw_headers_clear(headers);
    keep_if_named(&headers->content_type, "content-type:", line, size);
    keep_if_named(&headers->content_encoding, "content-encoding:", line, size);
    keep_if_named(&headers->content_range, "content-range:", line, size);
    keep_if_named(&headers->accept_ranges, "accept-ranges:", line, size);
    keep_if_named(&headers->etag, "etag:", line, size);
    keep_if_named(&headers->last_modified, "last-modified:", line, size);
}

void pw_headers_clear(PwHeaders *headers)
{
    g_free(headers->content_type);
    g_free(headers->content_encoding);
    g_free(headers->content_range);
    g_free(headers->accept_ranges);
    g_free(headers->etag);
    g_free(headers->last_modified);
    *headers = (PwHeaders){0};
}

static bool read_offset(const char *text, gint64 *offset)
{
    return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64 / 2, offset, NULL);
}

bool pw_headers_range(const PwHeaders *headers, gint64 *start, gint64 *total)
{
    g_auto(GStrv) parts = g_strsplit_set(headers->content_range ?: "", " -/", 5);
    gint64 last;
    *total = -1;
    return g_strv_length(parts) == 4 && g_ascii_strcasecmp(parts[0], "bytes") == 0 &&
           read_offset(parts[1], start) && read_offset(parts[2], &last) && *start <= last &&
           (g_str_equal(parts[3], "*") || (read_offset(parts[3], total) && last < *total));
}

const char *pw_headers_validator(const PwHeaders *headers)
{
    return headers->etag && headers->etag[0] == '"' ? headers->etag : headers->last_modified;
}
