/* An ELF file says only at its end where its tables are, and deflate has no way back. So the one
 * pass over a member saves the inflater's state now and then, and later reads start from there. */
#include "inspect/member.h"

#include "base/array.h"
#include "base/stop.h"

#include <isa-l/igzip_lib.h>

#define WINDOW_SIZE ((size_t)256 * 1024)
#define INPUT_SIZE ((size_t)64 * 1024)
#define MOST_CHECKPOINTS 32

typedef struct {
    guint64 inflated, consumed;
    struct inflate_state state;
} Checkpoint;

struct PwMemberReader {
    zip_file_t *file; /* gives the bytes as they are stored */
    guint64 size;
    bool is_deflated;
    GPtrArray *checkpoints;
    guint64 consumed; /* bytes of `file` that were read into `input` */
    guint64 end;      /* the offset after the last byte in `window` */
    size_t filled;
    struct inflate_state state;
    guint8 input[INPUT_SIZE], window[PW_LEAST_VIEW + WINDOW_SIZE];
};

PwMemberReader *pw_member_reader_open(zip_t *zip, const zip_stat_t *member, GError **error)
{
    if (member->comp_method != ZIP_CM_STORE && member->comp_method != ZIP_CM_DEFLATE) {
        pw_fail(error, PW_ERROR_INVALID, "it is packed with another method than deflate");
        return NULL;
    }
    zip_file_t *file = zip_fopen_index(zip, member->index, ZIP_FL_COMPRESSED);
    if (!file) {
        pw_zip_fail(error, zip_get_error(zip));
        return NULL;
    }
    PwMemberReader *reader = g_new(PwMemberReader, 1);
    reader->file = file;
    reader->size = member->size;
    reader->is_deflated = member->comp_method == ZIP_CM_DEFLATE;
    reader->checkpoints = g_ptr_array_new_with_free_func(g_free);
    reader->consumed = reader->end = reader->filled = 0;
    isal_inflate_init(&reader->state);
    return reader;
}

void pw_member_reader_close(PwMemberReader *reader)
{
    zip_fclose(reader->file);
    g_ptr_array_unref(reader->checkpoints);
    g_free(reader);
}

static void save_checkpoint(PwMemberReader *reader)
{
    guint64 spacing = MAX(reader->size / MOST_CHECKPOINTS, 2 * WINDOW_SIZE);
    if (reader->end < (reader->checkpoints->len + 1) * spacing)
        return;
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    checkpoint->inflated = reader->end;
    checkpoint->consumed = reader->consumed - reader->state.avail_in;
    checkpoint->state = reader->state;
    g_ptr_array_add(reader->checkpoints, checkpoint);
}

/* Moves to the nearest place before `offset` from which reading can go on, if that helps. */
static bool seek(PwMemberReader *reader, guint64 offset, GError **error)
{
    const Checkpoint *nearest = NULL;
    PW_FOREACH(const Checkpoint, checkpoint, reader->checkpoints)
        if (checkpoint->inflated <= offset)
            nearest = checkpoint;
    guint64 place = !reader->is_deflated ? offset : nearest ? nearest->inflated : 0;
    if (offset >= reader->end - reader->filled && place <= reader->end)
        return true;
    if (nearest)
        reader->state = nearest->state;
    else
        isal_inflate_init(&reader->state);
    reader->state.avail_in = 0;
    reader->consumed = nearest ? nearest->consumed : place;
    reader->end = place;
    reader->filled = 0;
    return zip_fseek(reader->file, (zip_int64_t)reader->consumed, SEEK_SET) == 0 ||
           pw_zip_fail(error, zip_file_get_error(reader->file));
}

/* How many bytes it read, or -1. */
static gssize read_stored(PwMemberReader *reader, guint8 *into, size_t size, GError **error)
{
    zip_int64_t count = zip_fread(reader->file, into, size);
    if (count < 0)
        pw_zip_fail(error, zip_file_get_error(reader->file));
    reader->consumed += (guint64)MAX(count, 0);
    return count;
}

static gssize read_deflated(PwMemberReader *reader, guint8 *into, size_t size, GError **error)
{
    struct inflate_state *state = &reader->state;
    save_checkpoint(reader);
    state->next_out = into;
    state->avail_out = (guint32)size;
    while (state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH) {
        if (state->avail_in == 0) {
            gssize count = read_stored(reader, reader->input, INPUT_SIZE, error);
            if (count < 0)
                return -1;
            state->next_in = reader->input;
            state->avail_in = (guint32)count;
        }
        guint32 input = state->avail_in, room = state->avail_out;
        if (isal_inflate(state) != ISAL_DECOMP_OK ||
            (state->avail_in == input && state->avail_out == room))
            break;
    }
    return (gssize)(size - state->avail_out);
}

/* Keeps the last bytes, so that a view never has to end inside a header. */
static bool advance(PwMemberReader *reader, GError **error)
{
    size_t kept = MIN(reader->filled, PW_LEAST_VIEW);
    memmove(reader->window, reader->window + reader->filled - kept, kept);
    reader->filled = kept;
    /* Never more than the size that the zip file states, which the limits were checked against. */
    size_t wanted = MIN(WINDOW_SIZE, reader->size - reader->end);
    gssize count = (reader->is_deflated ? read_deflated : read_stored)(
        reader, reader->window + kept, wanted, error);
    if (count < 0)
        return false;
    if ((size_t)count < wanted)
        return pw_fail(error, PW_ERROR_INVALID, "its bytes in the wheel are damaged");
    reader->filled += wanted;
    reader->end += wanted;
    return pw_stop_check(error);
}

static const guint8 *view(void *data, guint64 offset, size_t *length, GError **error)
{
    PwMemberReader *reader = data;
    bool is_in_window = offset < reader->end && offset >= reader->end - reader->filled;
    if (!is_in_window && !seek(reader, offset, error))
        return NULL;
    while (reader->end < MIN(offset + PW_LEAST_VIEW, reader->size))
        if (!advance(reader, error))
            return NULL;
    *length = reader->end - offset;
    return reader->window + reader->filled - *length;
}

PwByteSource pw_member_reader_source(PwMemberReader *reader)
{
    return (PwByteSource){reader->size, view, reader};
}
