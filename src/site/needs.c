#include "site/needs.h"

#include "base/text.h"
#include "model/target_markers.h"
#include "site/coverage.h"

typedef struct {
    PwEntry *parent;
    const PwRequirement *requirement;
} Need;

typedef struct {
    const PwIndex *index;
    const PwTargets *targets;
    PwCoverage *coverage;
    GPtrArray *reasons;
    GHashTable *planned; /* "PROJECT VERSION" of the releases whose needs the sync has listed */
    GHashTable *named;   /* "PROJECT VERSION PARENT" of the reasons */
    GHashTable *extras;  /* "PROJECT[EXTRA]" that some release asks for */
    GArray *needs;       /* Need */
} Search;

static GHashTable *new_text_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_first_mention(const Search *search, const PwReason *reason)
{
    return g_hash_table_add(search->named, g_strjoin(" ", reason->project, reason->version,
                                                     reason->parent_project, NULL));
}

static void collect_needs(const Search *search, const PwEntryArray *entries)
{
    g_autoptr(GHashTable) seen = new_text_set();
    const PwMetadata *last = NULL;
    for (unsigned i = entries->len; i-- > 0;) {
        PwEntry *entry = entries->pdata[i];
        const PwMetadata *metadata = entry->file->metadata;
        if (!metadata || pw_entry_yanked(entry) ||
            (last && pw_metadata_same_requirements(last, metadata)))
            continue;
        last = metadata;
        g_autofree char *release = pw_filename_release_text(entry->name);
        if (g_hash_table_contains(search->planned, release))
            continue;
        PW_FOREACH(const PwRequirement, requirement, metadata->requires) {
            if (!pw_index_project(search->index, requirement->project) ||
                g_str_equal(requirement->project, entry->name->project) ||
                !g_hash_table_add(seen, pw_requirement_format(requirement)))
                continue;
            g_array_append_vals(search->needs, &(Need){entry, requirement}, 1);
            for (char **extra = requirement->extras; *extra; extra++)
                g_hash_table_add(search->extras,
                                 g_strdup_printf("%s[%s]", requirement->project, *extra));
        }
    }
}

static PwTargetSet where_needed(const Search *search, const Need *need)
{
    const PwMarker *marker = need->requirement->marker;
    if (!marker)
        return pw_targets_all(search->targets);
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    for (char **extra = need->parent->file->metadata->extras; *extra; extra++) {
        g_autofree char *key = g_strdup_printf("%s[%s]", need->parent->name->project, *extra);
        if (g_hash_table_contains(search->extras, key))
            g_ptr_array_add(asked, *extra);
    }
    g_ptr_array_add(asked, NULL);
    return pw_targets_where(search->targets, marker, (const char *const *)asked->pdata);
}

/* How many of the sorted entries are no later than `version`, whatever their labels. */
static unsigned count_up_to(const PwEntryArray *entries, const PwVersion *version)
{
    unsigned low = 0, high = entries->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const PwVersion *there = entries->pdata[middle]->name->version;
        if (pw_version_compare_public(there, version) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* On each target an installer takes the newest match that has a wheel for it. */
static void meet_need(const Search *search, const Need *need)
{
    const PwRequirement *requirement = need->requirement;
    const PwEntryArray *entries = pw_index_project(search->index, requirement->project);
    const PwVersion *exact = pw_specifier_exact(requirement->specifier);
    PwTargetSet unmet = where_needed(search, need);
    for (unsigned i = exact ? count_up_to(entries, exact) : entries->len;
         i-- > 0 && pw_target_set_any(unmet);) {
        PwEntry *entry = entries->pdata[i];
        if (exact && pw_version_compare_public(entry->name->version, exact) < 0)
            return;
        PwTargetSet covered = pw_coverage_of(search->coverage, entry->file);
        if (pw_entry_yanked(entry) || !pw_target_set_overlaps(unmet, covered) ||
            !pw_filename_matches(entry->name, requirement))
            continue;
        unmet = pw_target_set_minus(unmet, covered);
        PwReason reason = {entry->name->project, (char *)pw_version_text(entry->name->version),
                           requirement->text, .parent_project = need->parent->name->project,
                           .parent_version = (char *)pw_version_text(need->parent->name->version)};
        if (is_first_mention(search, &reason))
            pw_reasons_add(search->reasons, &reason);
    }
}

GPtrArray *pw_needs_find(const PwIndexStatus *status)
{
    g_autoptr(PwTargets) usual = status->config
                                     ? NULL
                                     : pw_targets_new((const char *const[]){"linux_x86_64", NULL},
                                                      (const char *const[]){"3.12", NULL}, NULL);
    const PwTargets *targets = status->config ? status->config->targets : usual;
    g_autoptr(PwCoverage) coverage = pw_coverage_new(targets);
    g_autoptr(GHashTable) planned = new_text_set();
    g_autoptr(GHashTable) named = new_text_set();
    g_autoptr(GHashTable) extras = new_text_set();
    g_autoptr(GArray) needs = g_array_new(false, false, sizeof(Need));
    Search search = {status->index, targets, coverage, pw_reasons_new(),
                     planned,       named,   extras,   needs};
    PW_FOREACH(const PwReason, reason, status->reasons) {
        pw_reasons_add(search.reasons, reason);
        if (!reason->parent_project)
            continue;
        g_hash_table_add(planned,
                         g_strjoin(" ", reason->parent_project, reason->parent_version, NULL));
        is_first_mention(&search, reason);
    }
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(status->index->projects);
    PW_FOREACH(const char, project, projects)
        collect_needs(&search, pw_index_project(status->index, project));
    PW_FOREACH_VALUE(const Need, need, needs)
        meet_need(&search, need);
    return search.reasons;
}
