#include "site/coverage.h"

#include "model/facts.h"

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

static PwTargetSet targets_of_compiled_wheels(const PwIndex *index, const PwTargets *targets)
{
    g_autoptr(PwCoverage) coverage = pw_coverage_new(targets);
    PwTargetSet set = PW_NO_TARGETS;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (PwEntryArray *entries; g_hash_table_iter_next(&iter, NULL, (void **)&entries);)
        PW_FOREACH(PwEntry, entry, entries)
            if (entry->name->tags && !g_str_has_suffix(entry->name->tags, "-any"))
                set = pw_target_set_union(set, pw_coverage_of(coverage, entry->file));
    return set;
}

static void add_name(GPtrArray *names, char *name)
{
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

static bool names_platform(const GPtrArray *platforms, const char *tag)
{
    g_autofree char *tags = g_strconcat("py3-none-", tag, NULL);
    PwPython python = {.major = 3};
    PW_FOREACH(const char, name, platforms) {
        g_autoptr(PwPlatform) platform = pw_platform_parse(name, NULL);
        if (pw_tags_run_on(tags, platform, &python))
            return true;
    }
    return false;
}

/* Every manylinux counts as "linux", and "cp313t" gives "3.13t". */
static void add_targets_of(const PwFilename *wheel, GPtrArray *platforms, GPtrArray *pythons)
{
    g_auto(GStrv) parts = g_strsplit(wheel->tags, "-", 3);
    g_autofree char *platform = g_str_has_prefix(parts[2], "manylinux")
                                    ? g_strconcat("linux_", pw_wheel_machine(wheel), NULL)
                                    : g_strndup(parts[2], strcspn(parts[2], "."));
    g_autoptr(PwPlatform) known = pw_platform_parse(platform, NULL);
    if (known && !names_platform(platforms, parts[2]))
        add_name(platforms, g_steal_pointer(&platform));
    g_autofree char *version = g_str_has_prefix(parts[1], "cp3")
                                   ? g_strconcat("3.", parts[1] + strlen("cp3"), NULL)
                                   : NULL;
    PwPython python;
    if (version && pw_python_parse(version, &python, NULL))
        add_name(pythons, g_strdup(python.text));
}

/* The free-threaded ones come last, so that ranges stay whole. */
static int compare_pythons(const void *a, const void *b)
{
    PwPython left, right;
    pw_python_parse(*(char *const *)a, &left, NULL);
    pw_python_parse(*(char *const *)b, &right, NULL);
    return left.free_threaded - right.free_threaded ?: (int)left.minor - (int)right.minor;
}

PwTargets *pw_coverage_targets(const PwIndex *index, const PwTargets *configured,
                               const PwFilename *release)
{
    g_autoptr(GPtrArray) platforms = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) pythons = g_ptr_array_new_with_free_func(g_free);
    PwTargetSet compiled = targets_of_compiled_wheels(index, configured);
    for (unsigned i = 0; i < configured->platforms->len; i++)
        if (pw_target_set_overlaps(compiled, pw_targets_of_platform(configured, i)))
            add_name(platforms, g_strdup(pw_platform_text(configured->platforms->pdata[i])));
    PW_FOREACH_VALUE(const PwPython, python, configured->pythons)
        add_name(pythons, g_strdup(python->text));
    PW_FOREACH(PwEntry, entry, release ? pw_index_project(index, release->project) : NULL)
        if (entry->name->tags && pw_filename_same_release(entry->name, release))
            add_targets_of(entry->name, platforms, pythons);
    /* Wheels for any platform are there for those of the config. */
    PW_FOREACH(const PwPlatform, platform, platforms->len ? NULL : configured->platforms)
        add_name(platforms, g_strdup(pw_platform_text(platform)));
    g_ptr_array_sort(pythons, compare_pythons);
    g_ptr_array_add(platforms, NULL);
    g_ptr_array_add(pythons, NULL);
    return pw_targets_new((const char *const *)platforms->pdata,
                          (const char *const *)pythons->pdata, NULL);
}
