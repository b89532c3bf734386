#include "pool/pieces.h"

typedef struct {
    gint64 start;
    GBytes *bytes;
} Piece;

struct PwPieces {
    GArray *pieces;
    gint64 size, position;
    PwExtent wanted;
    zip_error_t error;
};

static void clear_piece(void *data)
{
    g_bytes_unref(((Piece *)data)->bytes);
}

PwPieces *pw_pieces_new(void)
{
    PwPieces *pieces = g_new0(PwPieces, 1);
    pieces->pieces = g_array_new(false, false, sizeof(Piece));
    g_array_set_clear_func(pieces->pieces, clear_piece);
    zip_error_init(&pieces->error);
    return pieces;
}

void pw_pieces_free(PwPieces *pieces)
{
    zip_error_fini(&pieces->error);
    g_array_unref(pieces->pieces);
    g_free(pieces);
}

void pw_pieces_add(PwPieces *pieces, gint64 start, GBytes *bytes)
{
    g_array_append_val(pieces->pieces, ((Piece){start, g_bytes_ref(bytes)}));
}

static zip_int64_t read_bytes(PwPieces *pieces, char *buffer, gint64 most)
{
    gint64 position = pieces->position, gap_end = pieces->size;
    if (position >= pieces->size)
        return 0;
    PW_FOREACH_VALUE(const Piece, piece, pieces->pieces) {
        gint64 left = piece->start + (gint64)g_bytes_get_size(piece->bytes) - position;
        if (piece->start > position) {
            gap_end = MIN(gap_end, piece->start);
        } else if (left > 0) {
            const char *bytes = g_bytes_get_data(piece->bytes, NULL);
            memcpy(buffer, bytes + (position - piece->start), (size_t)MIN(most, left));
            pieces->position += MIN(most, left);
            return MIN(most, left);
        }
    }
    if (pieces->wanted.end == 0)
        pieces->wanted = (PwExtent){position, gap_end};
    zip_error_set(&pieces->error, ZIP_ER_READ, 0);
    return -1;
}

static zip_int64_t seek(PwPieces *pieces, void *data, zip_uint64_t length)
{
    zip_int64_t position = zip_source_seek_compute_offset(
        (zip_uint64_t)pieces->position, (zip_uint64_t)pieces->size, data, length, &pieces->error);
    if (position < 0)
        return -1;
    pieces->position = position;
    return 0;
}

static zip_int64_t serve(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    PwPieces *pieces = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->size = (zip_uint64_t)pieces->size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ:
        return read_bytes(pieces, data, (gint64)length);
    case ZIP_SOURCE_SEEK:
        return seek(pieces, data, length);
    case ZIP_SOURCE_TELL:
        return pieces->position;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&pieces->error, data, length);
    default:
        return 0;
    }
}

bool pw_pieces_read_wheel(PwPieces *pieces, gint64 size, PwContents *contents, PwExtent *wanted)
{
    pieces->size = size;
    pieces->position = 0;
    pieces->wanted = (PwExtent){0};
    g_autoptr(zip_t) zip = pw_zip_open(zip_source_function_create(serve, pieces, NULL), NULL);
    bool is_read = zip && pw_contents_read_wheel(contents, zip, false, NULL);
    *wanted = pieces->wanted;
    return is_read && wanted->end == 0;
}
