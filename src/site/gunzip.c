#include "site/gunzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)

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
