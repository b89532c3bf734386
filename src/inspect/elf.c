/* libelf wants the whole file in memory. It gets an image of that size in which only the headers
 * and the tables are filled in; the untouched pages cost nothing. */
#include "inspect/elf.h"

#include "base/dotted.h"
#include "inspect/fatbin.h"
#include "model/host.h"

#include <gelf.h>
#include <pthread.h>
#include <sys/mman.h>

#define VERSION_INDEX_MASK 0x7fff
#define LONGEST_SONAME 4096
#define MOST_NEEDED 4096
/* glibc names this feature in place of a version. */
#define GLIBC_WITH_RELR "2.36"

typedef struct {
    const PwByteSource *source;
    char *image;
    Elf *elf;
    GHashTable *loaded; /* the sections that are in the image */
    guint64 budget;     /* bytes of tables and names that may still be read */
    PwLibrary *library;
    guint8 is_base_version[VERSION_INDEX_MASK + 1];
} Reading;

static bool fail_odd(GError **error, const char *part)
{
    return pw_fail(error, PW_ERROR_INVALID, "its %s cannot be read", part);
}

static bool spend(Reading *reading, guint64 bytes, GError **error)
{
    if (bytes > reading->budget)
        return pw_fail(error, PW_ERROR_INVALID, "its symbol tables are past the limit of %u MiB",
                       (unsigned)(PW_MAX_ELF_TABLES_SIZE >> 20));
    reading->budget -= bytes;
    return true;
}

static bool is_inside(const Reading *reading, guint64 offset, guint64 size, GError **error)
{
    return (offset <= reading->source->size && size <= reading->source->size - offset) ||
           pw_fail(error, PW_ERROR_INVALID, "it is cut short");
}

static bool load(Reading *reading, guint64 offset, guint64 size, GError **error)
{
    const PwByteSource *source = reading->source;
    if (!is_inside(reading, offset, size, error) || !spend(reading, size, error))
        return false;
    for (guint64 end = offset + size; offset < end;) {
        size_t length;
        const guint8 *bytes = source->view(source->data, offset, &length, error);
        if (!bytes)
            return false;
        length = MIN(length, end - offset);
        memcpy(reading->image + offset, bytes, length);
        offset += length;
    }
    return true;
}

static Elf_Data *load_section(Reading *reading, Elf_Scn *section, GError **error)
{
    GElf_Shdr header;
    bool is_plain = gelf_getshdr(section, &header) && !(header.sh_flags & SHF_COMPRESSED);
    if (is_plain && g_hash_table_add(reading->loaded, section) &&
        !load(reading, header.sh_offset, header.sh_size, error))
        return NULL;
    Elf_Data *data = is_plain ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        fail_odd(error, "sections");
    return data && data->d_buf ? data : NULL;
}

/* A section, and the strings that it refers to. */
typedef struct {
    Elf_Data *data; /* NULL if the file has no such section */
    GElf_Shdr header;
} Table;

static bool load_table(Reading *reading, GElf_Word type, Table *table, GError **error)
{
    *table = (Table){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reading->elf, section));) {
        if (!gelf_getshdr(section, &table->header) || table->header.sh_type != type)
            continue;
        table->data = load_section(reading, section, error);
        return table->data &&
               load_section(reading, elf_getscn(reading->elf, table->header.sh_link), error);
    }
    return true;
}

/* Names may overlap in their table, so each one that is read counts against the limit. */
static const char *read_name(Reading *reading, size_t strings, size_t offset, GError **error)
{
    const Elf_Data *data = elf_getdata(elf_getscn(reading->elf, strings), NULL);
    const char *name = data && offset < data->d_size ? (char *)data->d_buf + offset : NULL;
    const char *end = name ? memchr(name, '\0', data->d_size - offset) : NULL;
    if (!end)
        fail_odd(error, "names");
    return end && spend(reading, (guint64)(end - name), error) ? name : NULL;
}

static bool read_dynamic(Reading *reading, GError **error)
{
    Table table;
    if (!load_table(reading, SHT_DYNAMIC, &table, error))
        return false;
    if (!table.data)
        return pw_fail(error, PW_ERROR_INVALID, "it has no dynamic section");
    PwLibrary *library = reading->library;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(table.data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME)
            continue;
        const char *name = read_name(reading, table.header.sh_link, entry.d_un.d_val, error);
        if (!name)
            return false;
        if (strlen(name) > LONGEST_SONAME || library->needed->len > MOST_NEEDED)
            return fail_odd(error, "dynamic section");
        if (entry.d_tag == DT_NEEDED)
            g_ptr_array_add(library->needed, g_utf8_make_valid(name, -1));
        else if (!library->soname)
            library->soname = g_utf8_make_valid(name, -1);
    }
    return true;
}

static void raise_version(char **newest, const char *name, const char *prefix)
{
    const char *version = g_str_has_prefix(name, prefix) ? name + strlen(prefix) : "";
    if (g_str_equal(name, "GLIBC_ABI_DT_RELR") && *version)
        version = GLIBC_WITH_RELR;
    if (pw_dotted_is_valid(version) && pw_dotted_compare(version, *newest) > 0) {
        g_free(*newest);
        *newest = g_strdup(version);
    }
}

static bool read_versions_of(Reading *reading, const Table *table, guint64 offset,
                             const GElf_Verneed *file, GError **error)
{
    const char *soname = read_name(reading, table->header.sh_link, file->vn_file, error);
    if (!soname)
        return false;
    bool is_base = pw_host_kind(soname) == PW_HOST_BASE;
    GElf_Vernaux version = {.vna_next = file->vn_aux};
    for (unsigned i = 0; i < file->vn_cnt && version.vna_next; i++) {
        offset += version.vna_next;
        if (offset > G_MAXINT || !gelf_getvernaux(table->data, (int)offset, &version))
            return fail_odd(error, "symbol versions");
        const char *name = read_name(reading, table->header.sh_link, version.vna_name, error);
        if (!name || !spend(reading, sizeof version, error))
            return false;
        reading->is_base_version[version.vna_other & VERSION_INDEX_MASK] = is_base;
        if (is_base && !(version.vna_flags & VER_FLG_WEAK)) {
            /* libgcc_s has a version called GLIBC_2.0 too, but none that is newer than glibc's. */
            raise_version(&reading->library->glibc, name, "GLIBC_");
            raise_version(&reading->library->libstdcxx, name, "GLIBCXX_");
        }
    }
    return true;
}

static bool read_versions(Reading *reading, GError **error)
{
    Table table;
    if (!load_table(reading, SHT_GNU_verneed, &table, error))
        return false;
    GElf_Verneed file;
    guint64 offset = 0;
    for (unsigned i = 0; table.data && i < MOST_NEEDED; i++, offset += file.vn_next) {
        if (offset > G_MAXINT || !gelf_getverneed(table.data, (int)offset, &file))
            return fail_odd(error, "symbol versions");
        if (!read_versions_of(reading, &table, offset, &file, error))
            return false;
        if (!file.vn_next)
            break;
    }
    return true;
}

/* Where the symbol belongs; NULL if no other library is affected by it. */
static GArray *list_for(const Reading *reading, const GElf_Sym *symbol, GElf_Versym version)
{
    unsigned binding = GELF_ST_BIND(symbol->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (!symbol->st_name || binding == STB_LOCAL)
        return NULL;
    if (symbol->st_shndx != SHN_UNDEF)
        return visibility == STV_DEFAULT || visibility == STV_PROTECTED ? reading->library->exports
                                                                        : NULL;
    return binding == STB_WEAK || reading->is_base_version[version & VERSION_INDEX_MASK]
               ? NULL
               : reading->library->imports;
}

static bool read_symbols(Reading *reading, GError **error)
{
    Table symbols, versions;
    if (!load_table(reading, SHT_DYNSYM, &symbols, error) ||
        !load_table(reading, SHT_GNU_versym, &versions, error))
        return false;
    GElf_Sym entry;
    for (int i = 0; symbols.data && gelf_getsym(symbols.data, i, &entry); i++) {
        GElf_Versym version = 0;
        gelf_getversym(versions.data, i, &version);
        GArray *list = list_for(reading, &entry, version);
        if (!list)
            continue;
        const char *name = read_name(reading, symbols.header.sh_link, entry.st_name, error);
        if (!name)
            return false;
        /* The names of templates and inline functions would be most of the database. */
        bool is_inline = GELF_ST_BIND(entry.st_info) != STB_GLOBAL && g_str_has_prefix(name, "_Z");
        PwSymbol symbol = {pw_symbol_id(name),
                           is_inline ? NULL : g_string_chunk_insert(reading->library->names, name)};
        g_array_append_val(list, symbol);
    }
    pw_symbols_sort(reading->library->imports);
    pw_symbols_sort(reading->library->exports);
    return true;
}

static bool is_in_section(const PwGpuCode *code, const GElf_Shdr *section)
{
    return code->offset - section->sh_offset < section->sh_size;
}

static void take_listed_code(PwLibrary *library, const GArray *found, const GElf_Shdr *section)
{
    PW_FOREACH_VALUE(const PwGpuCode, code, found)
        if (is_in_section(code, section))
            pw_architectures_add(library->listed_architectures, code->architecture);
}

/* cuFFT and cuBLAS keep kernels among their plain data too, and load those themselves. */
static void take_all_code(PwLibrary *library, const GArray *found, const GElf_Shdr *excluded)
{
    PW_FOREACH_VALUE(const PwGpuCode, code, found) {
        if (is_in_section(code, excluded))
            continue;
        pw_architectures_add(library->architectures, code->architecture);
        library->gpu_code_size += code->size;
        /* Old PTX may be linked into a new library, but not the reverse. */
        library->ptx_cuda = MAX(library->ptx_cuda, code->cuda);
    }
}

static bool read_gpu_code(Reading *reading, const GArray *found, size_t names, GError **error)
{
    GElf_Shdr executable = {0}, relocatable = {0};
    if (found->len == 0)
        return true;
    if (!load_section(reading, elf_getscn(reading->elf, names), error))
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reading->elf, section));) {
        if (!gelf_getshdr(section, &header))
            return fail_odd(error, "sections");
        const char *name = read_name(reading, names, header.sh_name, error);
        if (!name)
            return false;
        if (g_str_equal(name, ".nv_fatbin"))
            executable = header;
        else if (g_str_equal(name, "__nv_relfatbin"))
            relocatable = header;
    }
    /* Relocatable code is what the executable code was linked from. As in cuobjdump, it counts only
     * where there is none of that. */
    bool is_linked = executable.sh_size > 0;
    take_listed_code(reading->library, found, is_linked ? &executable : &relocatable);
    if (reading->library->listed_architectures->len > 0)
        take_all_code(reading->library, found, is_linked ? &relocatable : &executable);
    return true;
}

static char *machine_name(const GElf_Ehdr *header)
{
    bool is_64_bit = header->e_ident[EI_CLASS] == ELFCLASS64;
    switch (header->e_machine) {
    case EM_X86_64:
        return g_strdup(is_64_bit ? "x86_64" : "x32");
    case EM_AARCH64:
        return g_strdup("aarch64");
    case EM_386:
        return g_strdup("i686");
    case EM_ARM:
        return g_strdup("armv7l");
    case EM_PPC64:
        return g_strdup(header->e_ident[EI_DATA] == ELFDATA2LSB ? "ppc64le" : "ppc64");
    case EM_S390:
        return g_strdup("s390x");
    case EM_RISCV:
        return g_strdup("riscv64");
    case 258: /* EM_LOONGARCH, which glibc has named only since 2.36 */
        return g_strdup("loongarch64");
    default:
        return g_strdup_printf("machine %u", header->e_machine);
    }
}

static bool read_header(Reading *reading, GElf_Ehdr *header, GError **error)
{
    size_t size = MIN(sizeof(Elf64_Ehdr), reading->source->size);
    if (!load(reading, 0, size, error))
        return false;
    if (size < SELFMAG || memcmp(reading->image, ELFMAG, SELFMAG) != 0)
        return pw_fail(error, PW_ERROR_INVALID, "it is no ELF file; it may be a linker script");
    if (!is_inside(reading, 0, sizeof(Elf64_Ehdr), error))
        return false;
    Elf *elf = elf_memory(reading->image, size);
    bool is_read = gelf_getehdr(elf, header) != NULL;
    size_t entry_size = is_read ? gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT) : 0;
    elf_end(elf);
    if (!is_read)
        return fail_odd(error, "ELF header");
    if (header->e_type != ET_DYN)
        return pw_fail(error, PW_ERROR_INVALID, "it is an ELF file, but no shared library");
    if (!header->e_shoff || !header->e_shnum)
        return pw_fail(error, PW_ERROR_INVALID, "it has no section headers");
    if (header->e_shentsize != entry_size)
        return fail_odd(error, "ELF header");
    return is_inside(reading, header->e_shoff, header->e_shnum * entry_size, error);
}

static bool read_library(Reading *reading, GError **error)
{
    GElf_Ehdr header = {0};
    if (!read_header(reading, &header, error))
        return false;
    g_autoptr(GArray) gpu_code = pw_fatbin_scan(reading->source, error);
    if (!gpu_code ||
        !load(reading, header.e_shoff, (guint64)header.e_shnum * header.e_shentsize, error))
        return false;
    reading->elf = elf_memory(reading->image, reading->source->size);
    if (!reading->elf)
        return fail_odd(error, "sections");
    reading->library->machine = machine_name(&header);
    return read_gpu_code(reading, gpu_code, header.e_shstrndx, error) &&
           read_dynamic(reading, error) && read_versions(reading, error) &&
           read_symbols(reading, error);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

PwLibrary *pw_elf_read(const PwByteSource *source, const char *path, GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    size_t image_size = MAX(source->size, 1);
    char *image = mmap(NULL, image_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (image == MAP_FAILED) {
        pw_fail_errno(error, "cannot reserve memory");
        return NULL;
    }
    /* A huge page would make each small table cost 2 MiB. */
    madvise(image, image_size, MADV_NOHUGEPAGE);
    g_autoptr(PwLibrary) library = pw_library_new(path);
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    Reading reading = {.source = source,
                       .image = image,
                       .loaded = loaded,
                       .budget = PW_MAX_ELF_TABLES_SIZE,
                       .library = library};
    bool is_read = read_library(&reading, error);
    elf_end(reading.elf);
    munmap(image, image_size);
    return is_read ? g_steal_pointer(&library) : NULL;
}
