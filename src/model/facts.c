#include "model/facts.h"

#include "model/accelerator.h"

#define SYMBOL_ID_BITS 49

/* FNV-1a, then a multiplication that carries the last bytes into the top bits. The ids are stored,
 * so this can never change. */
PwSymbolId pw_symbol_id(const char *name)
{
    guint64 hash = 0xcbf29ce484222325;
    for (; *name; name++)
        hash = (hash ^ (guchar)*name) * 0x100000001b3;
    return ((hash ^ hash >> 32) * 0x9e3779b97f4a7c15) >> (64 - SYMBOL_ID_BITS);
}

PwLibrary *pw_library_new(const char *path)
{
    PwLibrary *library = g_new0(PwLibrary, 1);
    library->path = g_strdup(path);
    library->needed = g_ptr_array_new_with_free_func(g_free);
    library->imports = g_array_new(false, false, sizeof(PwSymbol));
    library->exports = g_array_new(false, false, sizeof(PwSymbol));
    library->names = g_string_chunk_new(4096);
    library->architectures = pw_architectures_new();
    library->listed_architectures = pw_architectures_new();
    return library;
}

void pw_library_free(PwLibrary *library)
{
    g_free(library->path);
    g_free(library->skipped);
    g_free(library->machine);
    g_free(library->soname);
    g_ptr_array_unref(library->needed);
    g_array_unref(library->imports);
    g_array_unref(library->exports);
    g_string_chunk_free(library->names);
    g_free(library->glibc);
    g_free(library->libstdcxx);
    g_array_unref(library->architectures);
    g_array_unref(library->listed_architectures);
    g_free(library);
}

const char *pw_library_filename(const PwLibrary *library)
{
    const char *slash = strrchr(library->path, '/');
    return slash ? slash + 1 : library->path;
}

static int compare_symbols(const void *a, const void *b)
{
    PwSymbolId left = ((const PwSymbol *)a)->id, right = ((const PwSymbol *)b)->id;
    return (left > right) - (left < right);
}

bool pw_library_defines(const PwLibrary *library, PwSymbolId symbol)
{
    return g_array_binary_search(library->exports, &(PwSymbol){.id = symbol}, compare_symbols,
                                 NULL);
}

void pw_symbols_sort(GArray *symbols)
{
    g_array_sort(symbols, compare_symbols);
    unsigned count = 0;
    PW_FOREACH_VALUE(const PwSymbol, symbol, symbols)
        if (count == 0 || g_array_index(symbols, PwSymbol, count - 1).id != symbol->id)
            g_array_index(symbols, PwSymbol, count++) = *symbol;
    g_array_set_size(symbols, count);
}

PwWheelFacts *pw_wheel_facts_new(void)
{
    PwWheelFacts *facts = g_rc_box_new0(PwWheelFacts);
    facts->members = g_string_new(NULL);
    facts->libraries = g_ptr_array_new_with_free_func((GDestroyNotify)pw_library_free);
    facts->architectures = pw_architectures_new();
    return facts;
}

PwWheelFacts *pw_wheel_facts_ref(const PwWheelFacts *facts)
{
    return g_rc_box_acquire((PwWheelFacts *)facts);
}

static void clear_facts(void *data)
{
    PwWheelFacts *facts = data;
    g_string_free(facts->members, true);
    g_ptr_array_unref(facts->libraries);
    g_array_unref(facts->architectures);
    g_free(facts->refusal);
}

void pw_wheel_facts_unref(PwWheelFacts *facts)
{
    g_rc_box_release_full(facts, clear_facts);
}

/* A member is its path and its fingerprint, each with a NUL after it. */
void pw_wheel_facts_add_member(PwWheelFacts *facts, const char *path, guint32 crc, guint64 size)
{
    char fingerprint[32];
    int length =
        g_snprintf(fingerprint, sizeof fingerprint, "%08x%" G_GINT64_MODIFIER "x", crc, size);
    g_string_append_len(facts->members, path, (gssize)strlen(path) + 1);
    g_string_append_len(facts->members, fingerprint, length + 1);
}

bool pw_wheel_facts_next_member(const PwWheelFacts *facts, size_t *position, PwMember *member)
{
    const char **fields[] = {&member->path, &member->fingerprint};
    for (unsigned i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (*position >= facts->members->len)
            return false;
        *fields[i] = facts->members->str + *position;
        *position += strlen(*fields[i]) + 1;
    }
    return true;
}

size_t pw_wheel_facts_weight(const PwWheelFacts *facts)
{
    const size_t overhead = 1024, usual_name = 80;
    size_t weight = overhead + facts->members->len;
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        weight += overhead + library->exports->len * sizeof(PwSymbol) +
                  library->imports->len * (sizeof(PwSymbol) + usual_name);
    return weight;
}

unsigned pw_wheel_cuda_major(const PwFilename *name, unsigned from_facts)
{
    PwAccelerator built = pw_accelerator_of_file(name, NULL);
    unsigned from_name = built.kind == PW_ACCELERATOR_CUDA ? built.major : 0;
    return MAX(from_name, from_facts);
}

const char *pw_wheel_machine(const PwFilename *name)
{
    const char *last = strrchr(name->tags, '_') ?: strrchr(name->tags, '-');
    return g_str_has_suffix(name->tags, "x86_64") ? "x86_64" : last + 1;
}
