/* A shared library. */
#include "fuzz.h"
#include "memory_source.h"

#include "inspect/elf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    MemorySource memory = {data, size, PW_LEAST_VIEW, NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(PwLibrary) library =
        pw_elf_read(&(PwByteSource){size, view_memory, &memory}, "a.so", &error);
    g_free(memory.view);
    if (!fuzz_parsed(library, error)) {
        g_assert_true(pw_error_is(error, PW_ERROR_INVALID));
        return 0;
    }
    PW_FOREACH_VALUE(const PwSymbol, symbol, library->exports)
        g_assert_true(pw_library_defines(library, symbol->id));
    PW_FOREACH_VALUE(const PwSymbol, symbol, library->imports)
        g_assert_cmpuint(pw_symbol_id(symbol->name), ==, symbol->id);
    return 0;
}
