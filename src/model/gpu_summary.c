#include "model/gpu_summary.h"

#include "base/text.h"
#include "model/status.h"

/* A pin of an old name counts for the project that its alias stands for. */
static GHashTable *pinned_projects(const PwIndex *index, const GPtrArray *reasons)
{
    GHashTable *pinned = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwReason, reason, reasons) {
        const PwEntryArray *entries =
            reason->place ? pw_index_project(index, reason->project) : NULL;
        if (!entries)
            continue;
        g_hash_table_add(pinned, reason->project);
        const char *real = pw_entry_alias_of(entries->pdata[entries->len - 1]);
        if (real)
            g_hash_table_add(pinned, (char *)real);
    }
    return pinned;
}

/* Adds the project's newest release that is not yanked. Returns its CUDA major. */
static unsigned add_project(GArray *releases, const PwEntryArray *entries, GHashTable *facts,
                            bool is_pinned)
{
    PwEntry *newest = NULL;
    unsigned cuda = 0, first = releases->len;
    for (unsigned i = entries->len; i-- > 0;) {
        PwEntry *entry = entries->pdata[i];
        if (newest && !pw_filename_same_release(entry->name, newest->name))
            break;
        if (pw_entry_yanked(entry) || !pw_filename_is_wheel(entry->name))
            continue;
        newest = entry;
        const PwGpuFacts *known =
            entry->file->sha256 ? g_hash_table_lookup(facts, entry->file->sha256) : NULL;
        cuda = MAX(cuda, pw_wheel_cuda_major(entry->name, known ? known->cuda : 0));
        bool is_new = known && known->architectures->len > 0;
        for (unsigned j = first; is_new && j < releases->len; j++)
            is_new = !g_str_equal(g_array_index(releases, PwGpuRelease, j).machine,
                                  pw_wheel_machine(entry->name));
        if (!is_new)
            continue;
        PwGpuRelease release = {entry->name, pw_wheel_machine(entry->name),
                                is_pinned || entry->origin == PW_ORIGIN_LOCAL,
                                g_array_ref(known->architectures)};
        g_array_append_val(releases, release);
    }
    return cuda;
}

static void clear_release(void *data)
{
    g_array_unref(((PwGpuRelease *)data)->architectures);
}

static int compare_releases(const void *a, const void *b)
{
    const PwGpuRelease *left = a, *right = b;
    return right->is_named - left->is_named ?: strcmp(left->name->project, right->name->project)
                                            ?: strcmp(right->machine, left->machine);
}

/* For each project that counts, the architectures that it has on any processor. */
static GPtrArray *architectures_by_project(const GArray *releases)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const PwGpuRelease *last = NULL;
    PW_FOREACH_VALUE(const PwGpuRelease, release, releases) {
        if (last && last->is_named && !release->is_named)
            break;
        if (!last || !g_str_equal(last->name->project, release->name->project))
            g_ptr_array_add(sets, pw_architectures_new());
        pw_architectures_add_all(sets->pdata[sets->len - 1], release->architectures);
        last = release;
    }
    return sets;
}

static bool all_run_on(const GPtrArray *sets, unsigned chip)
{
    PW_FOREACH(const GArray, set, sets)
        if (pw_architectures_support(set, chip) == PW_SUPPORT_NONE)
            return false;
    return true;
}

/* The chips that some project was built for and that every project runs on. PTX is listed only if
 * every project has some, so that chips of the future will do. */
static GArray *common_architectures(const GArray *releases)
{
    g_autoptr(GPtrArray) sets = architectures_by_project(releases);
    GArray *common = pw_architectures_new();
    guint16 ptx = 0;
    PW_FOREACH(const GArray, set, sets)
        PW_FOREACH_VALUE(const PwArchitecture, code, set) {
            if (code->is_ptx && !code->variant)
                ptx = MAX(ptx, code->number);
            else if (all_run_on(sets, code->number))
                pw_architectures_add(common, (PwArchitecture){.number = code->number});
        }
    if (ptx && all_run_on(sets, PW_MAX_ARCHITECTURE))
        pw_architectures_add(common, (PwArchitecture){.number = ptx, .is_ptx = true});
    return common;
}

static void drop_lone_machine(GArray *releases)
{
    PW_FOREACH_VALUE(const PwGpuRelease, release, releases)
        if (!g_str_equal(release->machine, g_array_index(releases, PwGpuRelease, 0).machine))
            return;
    PW_FOREACH_VALUE(PwGpuRelease, release, releases)
        release->machine = NULL;
}

PwGpuSummary *pw_gpu_summary_new(const PwIndex *index, GHashTable *facts, const GPtrArray *reasons,
                                 unsigned cuda)
{
    GArray *releases = g_array_new(false, false, sizeof(PwGpuRelease));
    g_array_set_clear_func(releases, clear_release);
    g_autoptr(GHashTable) pinned = pinned_projects(index, reasons);
    unsigned highest = 0;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);) {
        unsigned major =
            add_project(releases, entries, facts, g_hash_table_contains(pinned, project));
        highest = MAX(highest, major);
    }
    g_array_sort(releases, compare_releases);
    drop_lone_machine(releases);
    PwGpuSummary *summary = g_new(PwGpuSummary, 1);
    *summary = (PwGpuSummary){releases, common_architectures(releases),
                              pw_driver_for_cuda(highest ?: cuda)};
    return summary;
}

void pw_gpu_summary_free(PwGpuSummary *summary)
{
    g_array_unref(summary->releases);
    g_array_unref(summary->architectures);
    g_free(summary);
}
