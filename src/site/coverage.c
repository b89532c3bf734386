#include "site/coverage.h"

struct PwCoverage {
    const PwTargets *targets;
    GHashTable *by_tags, *by_requires_python; /* text to PwTargetSet */
};

PwCoverage *pw_coverage_new(const PwTargets *targets)
{
    PwCoverage *coverage = g_new(PwCoverage, 1);
    coverage->targets = targets;
    coverage->by_tags = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    coverage->by_requires_python = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return coverage;
}

void pw_coverage_free(PwCoverage *coverage)
{
    g_hash_table_unref(coverage->by_tags);
    g_hash_table_unref(coverage->by_requires_python);
    g_free(coverage);
}

static bool allows(const PwSpecifier *specifier, const PwPython *python, unsigned patch)
{
    g_autofree char *text = g_strdup_printf("%u.%u.%u", python->major, python->minor, patch);
    g_autoptr(PwVersion) version = pw_version_parse(text, NULL);
    return pw_specifier_contains(specifier, version);
}

/* A Python counts if its first or its latest patch releases will do. */
static PwTargetSet judge_requires_python(const PwTargets *targets, const char *text)
{
    g_autoptr(PwSpecifier) specifier = pw_specifier_parse_lenient(text);
    PwTargetSet set = PW_NO_TARGETS;
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        const PwPython *python = pw_targets_python(targets, i);
        if (allows(specifier, python, 0) || allows(specifier, python, 99))
            pw_target_set_add(&set, i);
    }
    return set;
}

static PwTargetSet recall(GHashTable *known, const char *text, const PwTargets *targets,
                          PwTargetSet (*judge)(const PwTargets *, const char *))
{
    PwTargetSet *set = g_hash_table_lookup(known, text);
    if (!set) {
        set = g_new(PwTargetSet, 1);
        *set = judge(targets, text);
        g_hash_table_insert(known, (char *)text, set);
    }
    return *set;
}

PwTargetSet pw_coverage_of(PwCoverage *coverage, PwFile *file)
{
    if (!pw_filename_is_wheel(file->name))
        return PW_NO_TARGETS;
    const char *requires_python = file->requires_python ? file->requires_python : "";
    return pw_target_set_intersect(
        recall(coverage->by_tags, file->name->tags, coverage->targets, pw_targets_for_tags),
        recall(coverage->by_requires_python, requires_python, coverage->targets,
               judge_requires_python));
}
