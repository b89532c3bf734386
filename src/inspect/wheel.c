#include "inspect/wheel.h"

#include "inspect/elf.h"
#include "inspect/member.h"

#define LARGE_GPU_CODE ((guint64)16 << 20)

/* "x.so", "x.so.1.2", but not "x.so.txt" or "x.so.1.debug". */
static bool is_named_as_library(const char *path)
{
    const char *suffix = g_strrstr(path, ".so");
    if (!suffix)
        return false;
    suffix += strlen(".so");
    return !*suffix || (*suffix == '.' && suffix[strspn(suffix, ".0123456789")] == '\0');
}

static bool is_within_limits(const zip_stat_t *member, guint64 *total, GError **error)
{
    if (member->size > PW_MAX_LIBRARY_SIZE)
        return pw_fail(error, PW_ERROR_INVALID, "it inflates past the limit of %u GiB",
                       (unsigned)(PW_MAX_LIBRARY_SIZE >> 30));
    *total += member->size;
    return *total <= PW_MAX_LIBRARIES_SIZE ||
           pw_fail(error, PW_ERROR_INVALID,
                   "with it, the wheel's libraries inflate past the limit of %u GiB",
                   (unsigned)(PW_MAX_LIBRARIES_SIZE >> 30));
}

static PwLibrary *read_library(zip_t *zip, const zip_stat_t *member, const char *path,
                               GError **error)
{
    g_autoptr(PwMemberReader) reader = pw_member_reader_open(zip, member, error);
    if (!reader)
        return NULL;
    PwByteSource source = pw_member_reader_source(reader);
    return pw_elf_read(&source, path, error);
}

static bool add_library(PwWheelFacts *facts, zip_t *zip, const zip_stat_t *member, guint64 *total,
                        GError **error)
{
    g_autofree char *path = g_utf8_make_valid(member->name, -1);
    g_autoptr(GError) cause = NULL;
    bool is_refused = !is_within_limits(member, total, &cause);
    PwLibrary *library = is_refused ? NULL : read_library(zip, member, path, &cause);
    if (!library && !pw_error_is(cause, PW_ERROR_INVALID))
        return pw_fail_with(error, g_steal_pointer(&cause));
    if (!library) {
        library = pw_library_new(path);
        library->skipped = g_strdup(cause->message);
    }
    if (is_refused && !facts->refusal)
        facts->refusal = g_strdup_printf("%.200s: %s", path, cause->message);
    g_ptr_array_add(facts->libraries, library);
    return true;
}

/* The major of one of the libraries that are numbered as CUDA is, else 0. auditwheel puts a hash
 * into the name of a copy: "libcudart-9335f6a2.so.12". */
static unsigned cuda_of_soname(const char *soname)
{
    static const char *const stems[] = {"libcudart", "libcublas",    "libcublasLt",
                                        "libnvrtc",  "libnvJitLink", NULL};
    const char *suffix = soname ? strstr(soname, ".so.") : NULL;
    g_autofree char *stem = suffix ? g_strndup(soname, strcspn(soname, ".-")) : NULL;
    guint64 major = stem ? g_ascii_strtoull(suffix + strlen(".so."), NULL, 10) : 0;
    return major && major < 100 && g_strv_contains(stems, stem) ? (unsigned)major : 0;
}

static unsigned lower_major(unsigned a, unsigned b)
{
    return a && b ? MIN(a, b) : a + b;
}

/* The lowest, because a wheel with builds for several majors picks one when it is imported. PTX
 * is the weaker sign: it serves where the CUDA runtime is linked statically. */
static unsigned find_cuda_major(const PwWheelFacts *facts)
{
    unsigned linked = 0, ptx = 0;
    PW_FOREACH(const PwLibrary, library, facts->libraries) {
        linked = lower_major(linked, cuda_of_soname(library->soname));
        PW_FOREACH(const char, soname, library->needed)
            linked = lower_major(linked, cuda_of_soname(soname));
        ptx = lower_major(ptx, library->ptx_cuda);
    }
    return linked ?: ptx;
}

static bool runs_natively_where_others_do(const PwLibrary *library, const PwWheelFacts *facts)
{
    PW_FOREACH(const PwLibrary, other, facts->libraries)
        PW_FOREACH_VALUE(const PwArchitecture, code, other->architectures)
            if (!code->is_ptx &&
                pw_architectures_support(library->architectures, code->number) != PW_SUPPORT_NATIVE)
                return false;
    return true;
}

/* The library that the wheel cannot do without, or NULL. The largest one is not always that: it may
 * be for one GPU only, or one of several builds. */
static const PwLibrary *find_main_library(const PwWheelFacts *facts)
{
    guint64 total = 0;
    const PwLibrary *largest = NULL;
    PW_FOREACH(const PwLibrary, library, facts->libraries) {
        total += library->gpu_code_size;
        if (library->gpu_code_size >= (largest ? largest->gpu_code_size : LARGE_GPU_CODE))
            largest = library;
    }
    bool is_main = largest && (largest->gpu_code_size >= total / 5 * 4 ||
                               runs_natively_where_others_do(largest, facts));
    return is_main ? largest : NULL;
}

/* A wheel runs where any of its libraries does, unless it has a main one: a helper that is built
 * for more GPUs than libtorch_cuda.so does not make torch run on them. */
static void find_architectures(PwWheelFacts *facts)
{
    const PwLibrary *main_library = find_main_library(facts);
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        if (!main_library || library == main_library)
            pw_architectures_add_all(facts->architectures, library->architectures);
}

static bool read_members(PwWheelFacts *facts, zip_t *zip, GError **error)
{
    guint64 total = 0;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        zip_stat_t member;
        if (zip_stat_index(zip, (zip_uint64_t)i, 0, &member) != 0)
            return pw_zip_fail(error, zip_get_error(zip));
        if (g_str_has_suffix(member.name, "/"))
            continue;
        pw_wheel_facts_add_member(facts, member.name, member.crc, member.size);
        if (is_named_as_library(member.name) && !add_library(facts, zip, &member, &total, error))
            return false;
    }
    return true;
}

PwWheelFacts *pw_inspect_wheel(const char *path, GError **error)
{
    g_autoptr(PwWheelFacts) facts = pw_wheel_facts_new();
    g_autoptr(GError) cause = NULL;
    g_autoptr(zip_t) zip = pw_zip_open_file(path, &cause);
    if (!(zip && read_members(facts, zip, &cause)) && !pw_error_is(cause, PW_ERROR_INVALID)) {
        pw_fail_with(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (cause && !facts->refusal)
        facts->refusal = g_strdup(cause->message);
    find_architectures(facts);
    facts->cuda = find_cuda_major(facts);
    return g_steal_pointer(&facts);
}

PwWheelFacts *pw_inspect_plain_wheel(zip_t *zip)
{
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++)
        if (is_named_as_library(zip_get_name(zip, (zip_uint64_t)i, 0) ?: ""))
            return NULL;
    g_autoptr(PwWheelFacts) facts = pw_wheel_facts_new();
    return read_members(facts, zip, NULL) ? g_steal_pointer(&facts) : NULL;
}
