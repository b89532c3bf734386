/* A stretch of a library. What is found must not depend on how the bytes arrive. */
#include "fuzz.h"
#include "memory_source.h"

#include "inspect/fatbin.h"

static GArray *scan(const uint8_t *data, size_t size, size_t view_size)
{
    MemorySource memory = {data, size, view_size, NULL};
    GArray *found = pw_fatbin_scan(&(PwByteSource){size, view_memory, &memory}, NULL);
    g_free(memory.view);
    g_assert_nonnull(found);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) whole = scan(data, size, size);
    g_autoptr(GArray) pieces = scan(data, size, PW_LEAST_VIEW);
    g_assert_cmpuint(whole->len, ==, pieces->len);
    g_autoptr(GArray) set = pw_architectures_new();
    guint64 end = 0;
    for (unsigned i = 0; i < whole->len; i++) {
        const PwGpuCode *code = &g_array_index(whole, PwGpuCode, i);
        g_assert_cmpuint(code->offset, ==, g_array_index(pieces, PwGpuCode, i).offset);
        g_assert_cmpuint(code->offset, >, end);
        end = code->offset + code->size;
        g_assert_cmpuint(end, <, size);
        pw_architectures_add(set, code->architecture);
    }
    g_autofree char *text = pw_architectures_text(set);
    g_autoptr(GArray) again = pw_architectures_parse(text);
    g_assert_cmpmem(set->data, set->len * sizeof(PwArchitecture), again->data,
                    again->len * sizeof(PwArchitecture));
    return 0;
}
