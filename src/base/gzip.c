#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)
#define LEVEL 6
#define SHORT_TEXT 4096
/* Up to here, packing saves a few dozen bytes, and its tables take most of the time. */
#define TINY_TEXT 320

GBytes *pw_gzip(const void *data, size_t size)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    /* zlib's usual tables take longer to clear than a short page takes to pack. */
    int memory_level = size <= SHORT_TEXT ? 4 : 8;
    int level = size <= TINY_TEXT ? Z_NO_COMPRESSION : LEVEL;
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, memory_level, Z_DEFAULT_STRATEGY))
        g_error("out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, size);
    unsigned char *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

bool pw_gzip_holds(GBytes *packed, const void *data, size_t size)
{
    g_autofree unsigned char *plain = g_malloc(size + 1);
    z_stream stream = {.next_in = g_bytes_get_data(packed, NULL),
                       .avail_in = (uInt)g_bytes_get_size(packed),
                       .next_out = plain,
                       .avail_out = (uInt)size + 1};
    if (inflateInit2(&stream, GZIP_WINDOW))
        g_error("out of memory");
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    inflateEnd(&stream);
    return whole && stream.total_out == size && memcmp(plain, data, size) == 0;
}

GBytes *pw_gunzip(GBytes *packed, size_t most)
{
    unsigned char buffer[16 * 1024];
    g_autoptr(GString) plain = g_string_new(NULL);
    z_stream stream = {.next_in = g_bytes_get_data(packed, NULL),
                       .avail_in = (uInt)g_bytes_get_size(packed)};
    int result = inflateInit2(&stream, GZIP_WINDOW);
    while (result == Z_OK && plain->len < most) {
        stream.next_out = buffer;
        stream.avail_out = (uInt)MIN(sizeof buffer, most - plain->len);
        result = inflate(&stream, Z_NO_FLUSH);
        g_string_append_len(plain, (const char *)buffer, stream.next_out - buffer);
    }
    inflateEnd(&stream);
    if (result != Z_OK && result != Z_STREAM_END)
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&plain));
}

guint32 pw_crc32(const void *data, size_t size)
{
    return (guint32)crc32_z(0, data, size);
}
