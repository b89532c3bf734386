/* GPU code is a row of containers, each a header and a row of entries. All is little-endian. */
#include "inspect/fatbin.h"

static const guint8 MAGIC[] = {0x50, 0xed, 0x55, 0xba};

enum {
    CONTAINER_HEADER_SIZE_AT = 6, /* 2 bytes */
    CONTAINER_BODY_SIZE_AT = 8,   /* 8 */
    LEAST_CONTAINER_HEADER = 16,

    ENTRY_KIND_AT = 0,          /* 2 */
    ENTRY_HEADER_SIZE_AT = 4,   /* 4 */
    ENTRY_BODY_SIZE_AT = 8,     /* 8 */
    ENTRY_FORMAT_MAJOR_AT = 26, /* 2 */
    ENTRY_ARCHITECTURE_AT = 28, /* 4 */
    ENTRY_FLAGS_AT = 40,        /* 8 */
    LEAST_ENTRY_HEADER = 48,

    KIND_PTX = 1,
    KIND_CUBIN = 2,
    FLAG_ONE_CHIP = 0x100000,
    FLAG_ONE_FAMILY = 0x200000,

    /* PTX 7 came with CUDA 11, 8 with 12, and 9 with 13. */
    FIRST_PTX_IN_STEP = 7,
    PTX_TO_CUDA = 4,
};

static guint64 read_number(const guint8 *bytes, size_t size)
{
    guint64 number = 0;
    memcpy(&number, bytes, size);
    return GUINT64_FROM_LE(number);
}

static void add_entry(GArray *found, const guint8 *header, guint64 offset)
{
    guint64 kind = read_number(header + ENTRY_KIND_AT, 2);
    guint64 number = read_number(header + ENTRY_ARCHITECTURE_AT, 4);
    guint64 flags = read_number(header + ENTRY_FLAGS_AT, 8);
    unsigned format = (unsigned)read_number(header + ENTRY_FORMAT_MAJOR_AT, 2);
    if ((kind != KIND_PTX && kind != KIND_CUBIN) || number == 0 || number > PW_MAX_ARCHITECTURE)
        return;
    PwGpuCode code = {offset, read_number(header + ENTRY_BODY_SIZE_AT, 8),
                      .architecture = {.number = (guint16)number, .is_ptx = kind == KIND_PTX}};
    if (flags & (FLAG_ONE_CHIP | FLAG_ONE_FAMILY))
        code.architecture.variant = flags & FLAG_ONE_CHIP ? 'a' : 'f';
    if (kind == KIND_PTX && format >= FIRST_PTX_IN_STEP)
        code.cuda = format + PTX_TO_CUDA;
    g_array_append_val(found, code);
}

/* Moves *offset past the entries before `end`, as far as they are sound. */
static bool read_entries(const PwByteSource *source, guint64 *offset, guint64 end, GArray *found,
                         GError **error)
{
    while (end - *offset >= LEAST_ENTRY_HEADER) {
        size_t length;
        const guint8 *header = source->view(source->data, *offset, &length, error);
        if (!header)
            return false;
        guint64 header_size = read_number(header + ENTRY_HEADER_SIZE_AT, 4);
        guint64 body_size = read_number(header + ENTRY_BODY_SIZE_AT, 8);
        if (header_size < LEAST_ENTRY_HEADER || header_size > end - *offset ||
            body_size > end - *offset - header_size)
            break;
        add_entry(found, header, *offset);
        if (found->len > PW_MAX_GPU_CODE_ENTRIES)
            return pw_fail(error, PW_ERROR_INVALID, "it is past the limit of %d pieces of GPU code",
                           PW_MAX_GPU_CODE_ENTRIES);
        *offset += header_size + body_size;
    }
    return true;
}

/* The first place in the view where a whole container header with the magic number lies. */
static const guint8 *find_magic(const guint8 *bytes, size_t length)
{
    /* The magic's second byte is the rarest in machine code. */
    const guint8 *end = bytes + length - LEAST_CONTAINER_HEADER + 2;
    for (const guint8 *at = bytes + 1; (at = memchr(at, MAGIC[1], (size_t)(end - at))); at++)
        if (memcmp(at - 1, MAGIC, sizeof MAGIC) == 0)
            return at - 1;
    return NULL;
}

GArray *pw_fatbin_scan(const PwByteSource *source, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(PwGpuCode));
    for (guint64 offset = 0; source->size - offset >= LEAST_CONTAINER_HEADER;) {
        size_t length;
        const guint8 *bytes = source->view(source->data, offset, &length, error);
        if (!bytes)
            return NULL;
        const guint8 *header = find_magic(bytes, length);
        if (!header) {
            offset += length - LEAST_CONTAINER_HEADER + 1;
            continue;
        }
        offset += (guint64)(header - bytes);
        guint64 header_size = read_number(header + CONTAINER_HEADER_SIZE_AT, 2);
        guint64 body_size = read_number(header + CONTAINER_BODY_SIZE_AT, 8);
        guint64 room = source->size - offset;
        /* The CUDA runtime's own code has the magic number in it too. */
        if (header_size < LEAST_CONTAINER_HEADER || header_size > room ||
            body_size > room - header_size) {
            offset += sizeof MAGIC;
            continue;
        }
        offset += header_size;
        if (!read_entries(source, &offset, offset + body_size, found, error))
            return NULL;
    }
    return g_steal_pointer(&found);
}
