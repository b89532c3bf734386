#include "base/gzip.h"

#define ZLIB_CONST
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)

/* ISA-L packs a page nearly as well as zlib does, in a sixth of the time. */
GBytes *pw_gzip(const void *data, size_t size)
{
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    g_autofree guint8 *tables = g_malloc(ISAL_DEF_LVL1_DEFAULT);
    stream.level = 1;
    stream.level_buf = tables;
    stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream.gzip_flag = IGZIP_GZIP;
    stream.next_in = (guint8 *)data;
    stream.avail_in = (guint32)size;
    stream.avail_out = (guint32)compressBound(size) + ISAL_DEF_MAX_HDR_SIZE;
    guint8 *packed = stream.next_out = g_malloc(stream.avail_out);
    if (isal_deflate_stateless(&stream) != COMP_OK)
        g_error("cannot pack %zu bytes", size);
    return g_bytes_new_take(g_realloc(packed, stream.total_out), stream.total_out);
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
