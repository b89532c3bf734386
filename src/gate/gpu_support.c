#include "gate/gpu_support.h"

#include "base/text.h"

bool pw_set_wheel_has_gpu_code(const PwSetWheel *wheel)
{
    return wheel->facts && wheel->facts->architectures->len > 0;
}

static PwGpuSupport support_of(const PwSetWheel *wheel, unsigned chip)
{
    return pw_architectures_support(wheel->facts->architectures, chip);
}

GPtrArray *pw_set_wheel_weaker_libraries(const PwSetWheel *wheel, unsigned chip)
{
    GPtrArray *names = g_ptr_array_new();
    PW_FOREACH(const PwLibrary, library, wheel->facts->libraries)
        if (library->architectures->len > 0 &&
            pw_architectures_support(library->architectures, chip) < support_of(wheel, chip))
            g_ptr_array_add(names, (char *)pw_library_filename(library));
    return names;
}

/* Those of `gpus` that `wheel` does not run on, and that `other` does unless it is NULL. */
static char *list_unsupported(const GPtrArray *gpus, const PwWheelFacts *wheel,
                              const PwWheelFacts *other)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const PwGpu, gpu, gpus)
        if (pw_architectures_support(wheel->architectures, gpu->chip) == PW_SUPPORT_NONE &&
            (!other ||
             pw_architectures_support(other->architectures, gpu->chip) != PW_SUPPORT_NONE))
            g_ptr_array_add(names, pw_gpu_describe(gpu));
    return names->len ? pw_text_list(names, G_MAXUINT) : NULL;
}

void pw_find_unsupported_gpus(const PwWheelSet *set, const GPtrArray *gpus, PwFindings *findings)
{
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        if (wheel->named != wheel || !pw_set_wheel_has_gpu_code(wheel))
            continue;
        g_autofree char *names = list_unsupported(gpus, wheel->facts, NULL);
        if (!names)
            continue;
        g_autofree char *built = pw_architectures_text(wheel->facts->architectures);
        pw_finding_add_line(pw_findings_add(findings, PW_PROBLEM_UNSUPPORTED_GPU, wheel, NULL,
                                            "does not run on %s", names),
                            "it has GPU code for %.600s", built);
    }
}

char *pw_describe_dropped_gpus(const PwFilename *older, const PwWheelFacts *older_facts,
                               const PwFilename *newer, const PwWheelFacts *newer_facts)
{
    g_autoptr(GPtrArray) gpus = pw_gpus_known();
    g_autofree char *names = list_unsupported(gpus, newer_facts, older_facts);
    if (!names)
        return NULL;
    g_autofree char *release = pw_filename_release_text(newer);
    g_autofree char *now = pw_architectures_text(newer_facts->architectures);
    g_autofree char *then = pw_architectures_text(older_facts->architectures);
    const char *version = pw_version_text(older->version);
    return g_strdup_printf("%s does not run on %s, as %s did\n"
                           "it has GPU code for %.600s\n%s had %.600s",
                           release, names, version, now, version, then);
}

static unsigned own_cuda(const PwSetWheel *wheel)
{
    return pw_wheel_cuda_major(wheel->entry->name, wheel->facts ? wheel->facts->cuda : 0);
}

typedef struct {
    const PwSetWheel *wheel; /* the one that decides it */
    unsigned major;
} Cuda;

/* Each pinned or added wheel that uses CUDA, to its Cuda. A wheel's own major counts. Only one
 * that shows none takes that of its dependencies, which may serve several majors. */
static GHashTable *find_cuda_majors(const PwWheelSet *set)
{
    GHashTable *majors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        if (wheel != wheel->named && own_cuda(wheel->named))
            continue;
        Cuda cuda = {wheel, own_cuda(wheel) ?: pw_set_wheel_has_gpu_code(wheel) ? set->cuda : 0};
        const Cuda *known = g_hash_table_lookup(majors, wheel->named);
        if (cuda.major > (known ? known->major : 0))
            g_hash_table_insert(majors, (void *)wheel->named, g_memdup2(&cuda, sizeof cuda));
    }
    return majors;
}

const char *pw_wheel_set_driver(const PwWheelSet *set)
{
    g_autoptr(GHashTable) majors = find_cuda_majors(set);
    unsigned highest = 0;
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        const Cuda *cuda = g_hash_table_lookup(majors, wheel);
        highest = MAX(highest, cuda ? cuda->major : 0);
    }
    return pw_driver_for_cuda(highest);
}

void pw_find_old_driver(const PwWheelSet *set, const char *driver, PwFindings *findings)
{
    g_autoptr(GHashTable) majors = find_cuda_majors(set);
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        const Cuda *cuda = g_hash_table_lookup(majors, wheel);
        const char *lowest = cuda ? pw_driver_for_cuda(cuda->major) : NULL;
        if (!lowest || pw_driver_suffices(driver, lowest))
            continue;
        const PwSetWheel *other = cuda->wheel == wheel ? NULL : cuda->wheel;
        g_autofree char *release = pw_filename_release_text(cuda->wheel->entry->name);
        PwFinding *finding = pw_findings_add(findings, PW_PROBLEM_OLD_DRIVER, wheel, other,
                                             "does not run with driver %s", driver);
        pw_finding_add_line(finding, "%s is built for CUDA %u, which needs driver %s or later",
                            release, cuda->major, lowest);
    }
}
