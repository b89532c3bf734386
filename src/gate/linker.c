#include "gate/linker.h"

#include "base/groups.h"
#include "model/host.h"

/* Two names that agree only this far, as in "_ZN2", say nothing about each other. */
#define LEAST_SHARED_PREFIX 4

struct PwLinker {
    GPtrArray *libraries; /* PwLinkedLibrary */
    GHashTable *by_name;  /* soname or filename to PwLinkedLibrary */
    GHashTable *by_stem;  /* "libcudnn.so." to those with a version after it */
    bool is_complete;     /* every wheel that may have libraries has been read */
};

const char *pw_library_name(const PwLibrary *library)
{
    return library->soname ?: pw_library_filename(library);
}

/* "libcudnn.so." for "libcudnn.so.9"; NULL if the name has no version. */
static char *stem_of(const char *soname)
{
    const char *suffix = strstr(soname, ".so.");
    return suffix ? g_strndup(soname, (size_t)(suffix - soname) + strlen(".so.")) : NULL;
}

static void free_linked(void *data)
{
    g_autofree PwLinkedLibrary *linked = data;
    g_ptr_array_unref(linked->host_libraries);
    g_ptr_array_unref(linked->missing);
}

static void add_library(PwLinker *linker, const PwSetWheel *wheel, const PwLibrary *library)
{
    PwLinkedLibrary *linked = g_new(PwLinkedLibrary, 1);
    *linked = (PwLinkedLibrary){wheel, library, g_ptr_array_new(), .missing = g_ptr_array_new()};
    g_ptr_array_add(linker->libraries, linked);
    pw_groups_add(linker->by_name, pw_library_name(library), linked);
    if (!g_str_equal(pw_library_name(library), pw_library_filename(library)))
        pw_groups_add(linker->by_name, pw_library_filename(library), linked);
    g_autofree char *stem = stem_of(pw_library_name(library));
    if (stem)
        pw_groups_add(linker->by_stem, stem, linked);
}

/* A wheel may carry libraries for other processors, and stubs that are only for linking. */
static bool is_for_loading(const PwLibrary *library, const char *machine)
{
    return !strstr(library->path, "/stubs/") &&
           (library->skipped || g_strcmp0(library->machine, machine) == 0);
}

/* "libgomp.so.1" and "libgomp.so.1.0.0" are one version. */
static bool is_same_version(const char *a, const char *b)
{
    size_t length = MIN(strlen(a), strlen(b));
    return strncmp(a, b, length) == 0 && (a[length] == '.' || b[length] == '.');
}

static const PwLinkedLibrary *find_other_version(const PwLinker *linker, const char *soname)
{
    g_autofree char *stem = stem_of(soname);
    const GPtrArray *versions = stem ? g_hash_table_lookup(linker->by_stem, stem) : NULL;
    PW_FOREACH(const PwLinkedLibrary, version, versions)
        if (is_same_version(pw_library_name(version->library), soname))
            return NULL;
    return versions ? versions->pdata[0] : NULL;
}

static void find_needed(const PwLinker *linker, PwLinkedLibrary *linked)
{
    PW_FOREACH(const char, soname, linked->library->needed) {
        if (g_hash_table_contains(linker->by_name, soname))
            continue;
        PwHostKind kind = pw_host_kind(soname);
        if (kind != PW_HOST_BASE)
            g_ptr_array_add(linked->host_libraries, (char *)soname);
        if (kind == PW_HOST_OTHER && linker->is_complete && !linked->other_version) {
            linked->other_version = find_other_version(linker, soname);
            linked->wanted_soname = linked->other_version ? soname : NULL;
        }
    }
}

/* The library, and all that the loader brings in with it, nearest first. */
static GPtrArray *load_order(const PwLinker *linker, const PwLinkedLibrary *linked)
{
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(order, (void *)linked);
    PW_FOREACH(const PwLinkedLibrary, loaded, order)
        PW_FOREACH(const char, soname, loaded->library->needed) {
            GPtrArray *copies = g_hash_table_lookup(linker->by_name, soname);
            if (copies && g_hash_table_add(seen, (char *)soname))
                g_ptr_array_extend(order, copies, NULL, NULL);
        }
    return order;
}

static bool is_provided(const GPtrArray *order, const PwSymbol *symbol)
{
    if (pw_host_base_defines(symbol->name))
        return true;
    PW_FOREACH(const PwLinkedLibrary, loaded, order)
        if (pw_library_defines(loaded->library, symbol->id))
            return true;
    PW_FOREACH(const PwLinkedLibrary, loaded, order)
        PW_FOREACH(const char, soname, loaded->host_libraries)
            if (pw_host_may_define(soname, symbol->name))
                return true;
    return false;
}

static void find_missing(const PwLinker *linker, PwLinkedLibrary *linked)
{
    g_autoptr(GPtrArray) order = load_order(linker, linked);
    bool needs_skipped = false, stands_alone = true;
    PW_FOREACH(const PwLinkedLibrary, loaded, order) {
        needs_skipped = needs_skipped || loaded->library->skipped;
        stands_alone = stands_alone && loaded->wheel == linked->wheel;
        PW_FOREACH(const char, soname, loaded->host_libraries)
            linked->is_plugin = linked->is_plugin || !pw_host_knows_symbols(soname);
    }
    if (linked->is_plugin || needs_skipped || linked->other_version || !linker->is_complete)
        return;
    PW_FOREACH_VALUE(const PwSymbol, symbol, linked->library->imports)
        if (!is_provided(order, symbol) &&
            !(stands_alone && pw_host_is_left_to_program(symbol->name)))
            g_ptr_array_add(linked->missing, (void *)symbol);
}

/* One sweep over the set's exports, for the few symbols that libraries use without saying whose. */
static void accept_unlisted_providers(const PwLinker *linker)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_int64_hash, g_int64_equal);
    PW_FOREACH(const PwLinkedLibrary, linked, linker->libraries)
        PW_FOREACH(PwSymbol, symbol, linked->missing)
            g_hash_table_add(wanted, &symbol->id);
    if (g_hash_table_size(wanted) == 0)
        return;
    PW_FOREACH(const PwLinkedLibrary, linked, linker->libraries)
        PW_FOREACH_VALUE(const PwSymbol, symbol, linked->library->exports)
            g_hash_table_remove(wanted, &symbol->id);
    PW_FOREACH(const PwLinkedLibrary, linked, linker->libraries) {
        unsigned kept = 0;
        PW_FOREACH(PwSymbol, symbol, linked->missing)
            if (g_hash_table_contains(wanted, &symbol->id))
                linked->missing->pdata[kept++] = symbol;
        g_ptr_array_set_size(linked->missing, (int)kept);
    }
}

static bool fails(const PwLinkedLibrary *linked)
{
    return linked->missing->len > 0 || linked->other_version;
}

/* What the builds of one library have in common: their wheel, and their path but for its digits. */
static char *family_of(const PwLinkedLibrary *linked)
{
    GString *family = g_string_new(linked->wheel->entry->name->text);
    for (const char *at = linked->library->path; *at; at++)
        if (!g_ascii_isdigit(*at))
            g_string_append_c(family, *at);
    return g_string_free(family, false);
}

static bool can_replace(const PwLinkedLibrary *build, const PwLinkedLibrary *failing)
{
    if (failing->other_version &&
        g_ptr_array_find_with_equal_func(build->library->needed,
                                         pw_library_name(failing->other_version->library),
                                         g_str_equal, NULL))
        return true;
    unsigned shared = 0;
    PW_FOREACH_VALUE(const PwSymbol, symbol, failing->library->exports)
        shared += pw_library_defines(build->library, symbol->id);
    return shared > 0 &&
           shared * 2 >= MIN(failing->library->exports->len, build->library->exports->len);
}

/* Some wheels have a build for each CUDA or each torch, and choose one when they are imported. */
static void accept_alternative_builds(const PwLinker *linker)
{
    g_autoptr(GHashTable) loadable = pw_groups_new();
    PW_FOREACH(const PwLinkedLibrary, linked, linker->libraries) {
        g_autofree char *family = fails(linked) ? NULL : family_of(linked);
        if (family)
            pw_groups_add(loadable, family, linked);
    }
    PW_FOREACH(PwLinkedLibrary, linked, linker->libraries) {
        g_autofree char *family = fails(linked) ? family_of(linked) : NULL;
        const GPtrArray *builds = family ? g_hash_table_lookup(loadable, family) : NULL;
        PW_FOREACH(const PwLinkedLibrary, build, builds) {
            if (!can_replace(build, linked))
                continue;
            g_ptr_array_set_size(linked->missing, 0);
            g_ptr_array_set_size(linked->host_libraries, 0);
            linked->other_version = NULL;
            break;
        }
    }
}

PwLinker *pw_linker_new(const PwWheelSet *set)
{
    PwLinker *linker = g_new(PwLinker, 1);
    *linker = (PwLinker){g_ptr_array_new_with_free_func(free_linked), pw_groups_new(),
                         pw_groups_new(), true};
    const char *machine = pw_wheel_set_linux_machine(set);
    PW_FOREACH(const PwSetWheel, wheel, machine ? set->wheels : NULL) {
        const char *tags = wheel->entry->name->tags;
        if (!wheel->facts && !(tags && g_str_has_suffix(tags, "-any")))
            linker->is_complete = false;
        PW_FOREACH(const PwLibrary, library, wheel->facts ? wheel->facts->libraries : NULL)
            if (is_for_loading(library, machine))
                add_library(linker, wheel, library);
    }
    PW_FOREACH(PwLinkedLibrary, linked, linker->libraries)
        find_needed(linker, linked);
    PW_FOREACH(PwLinkedLibrary, linked, linker->libraries)
        find_missing(linker, linked);
    accept_unlisted_providers(linker);
    accept_alternative_builds(linker);
    return linker;
}

void pw_linker_free(PwLinker *linker)
{
    g_hash_table_unref(linker->by_stem);
    g_hash_table_unref(linker->by_name);
    g_ptr_array_unref(linker->libraries);
    g_free(linker);
}

const GPtrArray *pw_linker_libraries(const PwLinker *linker)
{
    return linker->libraries;
}

/* How much `provider` looks like the home of the symbol: by its own name in the symbol's, and by
 * the most alike of the symbols that `user` does get from it. */
static size_t likeness(const PwLibrary *provider, const PwLibrary *user, const char *missing)
{
    const char *name = pw_library_name(provider);
    name += g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    g_autofree char *word = g_strndup(name, strcspn(name, ".-"));
    size_t longest = LEAST_SHARED_PREFIX - 1;
    PW_FOREACH_VALUE(const PwSymbol, symbol, user->imports) {
        size_t length = 0;
        while (missing[length] && missing[length] == symbol->name[length])
            length++;
        if (length > longest && pw_library_defines(provider, symbol->id))
            longest = length;
    }
    return longest + (strcasestr(missing, word) ? strlen(word) : 0);
}

const PwLinkedLibrary *pw_linker_suspect(const PwLinker *linker, const PwLinkedLibrary *linked)
{
    const PwSymbol *symbol = linked->missing->pdata[0];
    g_autoptr(GPtrArray) order = load_order(linker, linked);
    const PwLinkedLibrary *suspect = NULL;
    size_t best = 0;
    PW_FOREACH(const PwLinkedLibrary, loaded, order) {
        if (loaded->wheel == linked->wheel)
            continue;
        size_t score = likeness(loaded->library, linked->library, symbol->name);
        suspect = score > best ? loaded : suspect;
        best = MAX(best, score);
    }
    return suspect;
}
