/* The fuzzer's input as a PwByteSource. Each view is a copy, so that ASan sees a read past it. */
#pragma once

#include "inspect/bytes.h"

typedef struct {
    const guint8 *bytes;
    size_t size, view_size;
    guint8 *view;
} MemorySource;

static const guint8 *view_memory(void *data, guint64 offset, size_t *length,
                                 GError **error G_GNUC_UNUSED)
{
    MemorySource *memory = data;
    g_assert_cmpuint(offset, <, memory->size);
    *length = MIN(memory->view_size, memory->size - offset);
    g_free(memory->view);
    memory->view = g_memdup2(memory->bytes + offset, *length);
    return memory->view;
}
