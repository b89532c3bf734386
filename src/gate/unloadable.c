#include "gate/unloadable.h"

#include "base/dotted.h"
#include "base/text.h"
#include "gate/linker.h"
#include "model/host.h"

#define MOST_LIBRARIES_NAMED 3
#define MOST_SYMBOLS_NAMED 3
#define MOST_RELEASES_TRIED 20
/* For years, wheels for CentOS 7 were tagged manylinux1. No older glibc is in use. */
#define OLDEST_GLIBC "2.17"

/* The libraries of one wheel that fail because of one other wheel. */
typedef struct {
    const PwSetWheel *wheel, *provider; /* `provider` may be NULL */
    GPtrArray *libraries;               /* PwLinkedLibrary */
    GPtrArray *suspects;                /* for each, the provider's PwLinkedLibrary, or NULL */
} Failure;

static void clear_failure(void *data)
{
    Failure *failure = data;
    g_ptr_array_unref(failure->libraries);
    g_ptr_array_unref(failure->suspects);
}

static Failure *failure_between(GArray *failures, const PwSetWheel *wheel,
                                const PwSetWheel *provider)
{
    PW_FOREACH_VALUE(Failure, failure, failures)
        if (failure->wheel == wheel && failure->provider == provider)
            return failure;
    Failure failure = {wheel, provider, g_ptr_array_new(), g_ptr_array_new()};
    g_array_append_val(failures, failure);
    return &g_array_index(failures, Failure, failures->len - 1);
}

static bool has_library(const PwWheelFacts *facts, const char *soname)
{
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        if (g_str_equal(pw_library_name(library), soname))
            return true;
    return false;
}

static bool has_symbol(const PwWheelFacts *facts, const PwSymbol *symbol)
{
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        if (pw_library_defines(library, symbol->id))
            return true;
    return false;
}

static bool would_do(const PwWheelFacts *facts, const Failure *failure)
{
    for (unsigned i = 0; i < failure->libraries->len; i++) {
        const PwLinkedLibrary *linked = failure->libraries->pdata[i];
        const PwLinkedLibrary *suspect = failure->suspects->pdata[i];
        if (!has_library(facts, linked->other_version ? linked->wanted_soname
                                                      : pw_library_name(suspect->library)))
            return false;
        PW_FOREACH(const PwSymbol, symbol, linked->missing)
            if (!has_symbol(facts, symbol))
                return false;
    }
    return true;
}

/* Names the newest release of the provider that the mirror has and that would do. */
static void suggest_release(const PwWheelSet *set, const Failure *failure, PwFinding *finding)
{
    const PwFactsSource *source = set->source;
    const char *project = failure->provider->entry->name->project;
    g_autoptr(PwFileArray) files = source->files_of(project, source->data);
    pw_file_array_sort(files);
    unsigned tried = 0;
    for (unsigned i = files->len; i-- > 0 && tried < MOST_RELEASES_TRIED;) {
        const PwFilename *name = files->pdata[i]->name;
        if (!name->tags || !pw_tags_run_on(name->tags, set->platform, set->python))
            continue;
        g_autoptr(PwWheelFacts) facts = source->load(files->pdata[i], source->data);
        tried++;
        if (facts && would_do(facts, failure)) {
            pw_finding_add_line(finding, "%s %s is in this mirror, and would do", project,
                                pw_version_text(name->version));
            return;
        }
    }
    pw_finding_add_line(finding, "pin releases of the two that were built for each other");
}

static void explain_library(PwFinding *finding, const PwLinkedLibrary *linked,
                            const PwLinkedLibrary *suspect)
{
    const char *name = pw_library_filename(linked->library);
    if (linked->other_version) {
        pw_finding_add_line(finding, "%.200s needs %.200s, and the set has only %.200s", name,
                            linked->wanted_soname, pw_library_name(linked->other_version->library));
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    PW_FOREACH(const PwSymbol, symbol, linked->missing)
        g_ptr_array_add(names, (char *)symbol->name);
    pw_text_sort(names);
    g_autofree char *symbols = pw_text_list(names, MOST_SYMBOLS_NAMED);
    pw_finding_add_line(finding, "%.200s needs %.900s, which %.200s %s", name, symbols,
                        suspect ? pw_library_name(suspect->library) : "no library of the set",
                        suspect ? "lacks" : "defines");
}

static void report_failure(const PwWheelSet *set, const Failure *failure, PwFindings *findings)
{
    const PwSetWheel *provider = failure->provider;
    g_autofree char *other = provider ? pw_filename_release_text(provider->entry->name) : NULL;
    PwFinding *finding = pw_findings_add(findings, PW_PROBLEM_UNLOADABLE, failure->wheel, provider,
                                         "does not load%s%s", other ? " with " : "", other ?: "");
    unsigned count = failure->libraries->len, named = MIN(count, MOST_LIBRARIES_NAMED);
    for (unsigned i = 0; i < named; i++)
        explain_library(finding, failure->libraries->pdata[i], failure->suspects->pdata[i]);
    if (count > named)
        pw_finding_add_line(finding, "and likewise %u more of its libraries", count - named);
    if (failure->wheel->named != failure->wheel)
        pw_finding_add_origin(finding, failure->wheel);
    if (provider) {
        pw_finding_add_origin(finding, provider);
        suggest_release(set, failure, finding);
    }
}

static void report_failures(const PwWheelSet *set, const PwLinker *linker, PwFindings *findings)
{
    g_autoptr(GArray) failures = g_array_new(false, false, sizeof(Failure));
    g_array_set_clear_func(failures, clear_failure);
    PW_FOREACH(PwLinkedLibrary, linked, pw_linker_libraries(linker)) {
        if (!linked->other_version && linked->missing->len == 0)
            continue;
        const PwLinkedLibrary *suspect = linked->other_version ?: pw_linker_suspect(linker, linked);
        bool is_own = !suspect || suspect->wheel == linked->wheel;
        Failure *failure = failure_between(failures, linked->wheel, is_own ? NULL : suspect->wheel);
        g_ptr_array_add(failure->libraries, linked);
        g_ptr_array_add(failure->suspects, (void *)suspect);
    }
    PW_FOREACH_VALUE(const Failure, failure, failures)
        report_failure(set, failure, findings);
}

/* The oldest glibc on which installers take the wheel; NULL if its tags do not say. */
static char *glibc_of_tags(const PwWheelSet *set, const PwSetWheel *wheel)
{
    const char *tags = wheel->entry->name->tags;
    unsigned system = tags ? pw_tags_fit(tags, set->platform, set->python).oldest_system : 0;
    return system ? g_strdup_printf("%u.%u", system / 1000, system % 1000) : NULL;
}

/* For each wheel, its PwLinkedLibrary that needs the newest glibc. A plug-in for software on the
 * host may be built on a newer system than the rest, so it counts only where there is no rest. */
static GHashTable *find_newest_glibc(const PwLinker *linker)
{
    GHashTable *newest = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PwLinkedLibrary, linked, pw_linker_libraries(linker)) {
        const PwLinkedLibrary *known = g_hash_table_lookup(newest, linked->wheel);
        bool wins = !known || (known->is_plugin && !linked->is_plugin) ||
                    (known->is_plugin == linked->is_plugin &&
                     pw_dotted_compare(linked->library->glibc, known->library->glibc) > 0);
        if (wins && !linked->library->skipped)
            g_hash_table_insert(newest, (void *)linked->wheel, linked);
    }
    return newest;
}

static void raise_to(char **version, const char *other)
{
    if (pw_dotted_compare(other, *version) > 0)
        pw_text_set(version, other);
}

/* `floor` is the oldest glibc on which the whole set installs. A wheel whose tag understates its
 * needs does no harm while another wheel's tag keeps the set off such machines. */
static void report_glibc(const PwWheelSet *set, const PwSetWheel *wheel,
                         const PwLinkedLibrary *newest, const char *floor, const char *machine,
                         PwFindings *findings)
{
    g_autofree char *tagged = glibc_of_tags(set, wheel);
    const char *needed = pw_dotted_max(newest ? newest->library->glibc : NULL, tagged);
    bool fails_machine = machine && pw_dotted_compare(needed, machine) > 0;
    if (!fails_machine && !(tagged && pw_dotted_compare(needed, floor) > 0))
        return;
    PwFinding *finding =
        pw_findings_add(findings, PW_PROBLEM_UNLOADABLE, wheel, NULL, "does not load with glibc %s",
                        fails_machine ? machine : tagged);
    if (newest && needed != tagged)
        pw_finding_add_line(finding, "%.200s needs glibc %s%s%s",
                            pw_library_filename(newest->library), needed,
                            tagged ? ", though the wheel is tagged for " : "", tagged ?: "");
    else
        pw_finding_add_line(finding, "the wheel is tagged for glibc %s", tagged);
    if (wheel->named != wheel)
        pw_finding_add_origin(finding, wheel);
    pw_finding_add_line(finding, fails_machine ? "take a build for an older system"
                                               : "build it on an older system, or correct its tag");
}

static void judge_glibc(const PwWheelSet *set, const PwLinker *linker, PwFindings *findings,
                        PwHostNeeds *needs)
{
    if (g_str_has_prefix(pw_platform_text(set->platform), "musllinux"))
        return;
    g_autoptr(GHashTable) newest = find_newest_glibc(linker);
    g_autofree char *machine = set->glibc ? g_strdup(set->glibc) : pw_platform_glibc(set->platform);
    g_autofree char *floor = NULL;
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        g_autofree char *tagged = glibc_of_tags(set, wheel);
        raise_to(&floor, tagged);
    }
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        const PwLinkedLibrary *linked = g_hash_table_lookup(newest, wheel);
        report_glibc(set, wheel, linked, pw_dotted_max(floor, OLDEST_GLIBC), machine, findings);
        if (needs)
            raise_to(&needs->glibc, pw_dotted_max(floor, linked ? linked->library->glibc : NULL));
    }
}

static void add_needs(const PwLinker *linker, PwHostNeeds *needs)
{
    PW_FOREACH(const PwLinkedLibrary, linked, pw_linker_libraries(linker)) {
        if (!linked->is_plugin)
            raise_to(&needs->libstdcxx, linked->library->libstdcxx);
        PW_FOREACH(const char, soname, linked->host_libraries)
            if (pw_host_kind(soname) != PW_HOST_MANYLINUX)
                g_hash_table_add(needs->host_libraries, g_strdup(soname));
    }
}

void pw_find_unloadable(const PwWheelSet *set, PwFindings *findings, PwHostNeeds *needs)
{
    if (!pw_wheel_set_linux_machine(set))
        return;
    g_autoptr(PwLinker) linker = pw_linker_new(set);
    report_failures(set, linker, findings);
    judge_glibc(set, linker, findings, needs);
    if (needs)
        add_needs(linker, needs);
}
