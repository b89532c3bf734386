#include "site/overview.h"

#include "base/groups.h"
#include "site/needs.h"

#define MOST_HEADLINES 4

typedef enum {
    KIND_OTHER,
    KIND_PINNED,
    KIND_OWN,
} Kind;

typedef struct {
    PwHeadline headline;
    Kind kind;
    unsigned need_count;
} Candidate;

static PwEntry *newest_wheel(const PwEntryArray *entries)
{
    for (unsigned i = entries->len; i-- > 0;) {
        PwEntry *entry = entries->pdata[i];
        if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry))
            return entry;
    }
    return NULL;
}

/* Project to a PwReason that pins it. A pin of an old name counts for the real one. */
static GHashTable *find_pins(const PwIndex *index, const GPtrArray *reasons)
{
    GHashTable *pins = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(PwReason, reason, reasons) {
        const PwEntryArray *entries =
            reason->place ? pw_index_project(index, reason->project) : NULL;
        const char *real = entries ? pw_entry_alias_of(entries->pdata[entries->len - 1]) : NULL;
        if (entries)
            g_hash_table_insert(pins, (char *)real ?: reason->project, reason);
    }
    return pins;
}

static unsigned count_projects(const GPtrArray *reasons)
{
    g_autoptr(GHashTable) projects = reasons ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    PW_FOREACH(const PwReason, reason, reasons)
        g_hash_table_add(projects, reason->project);
    return projects ? g_hash_table_size(projects) : 0;
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    PwFile *files[] = {left->headline.entry->file, right->headline.entry->file};
    return (int)right->kind - (int)left->kind ?: (int)right->need_count - (int)left->need_count
               ?: (files[0]->size < files[1]->size) - (files[0]->size > files[1]->size)
               ?: strcmp(files[0]->name->project, files[1]->name->project);
}

static Kind kind_of(const PwConfig *config, const PwEntry *entry, const PwReason *pin)
{
    if (entry->origin == PW_ORIGIN_LOCAL || pw_config_owns(config, entry->name->project))
        return KIND_OWN;
    return pin ? KIND_PINNED : KIND_OTHER;
}

/* The best first. `needs` has the PwReason of what each project needs. */
static GArray *find_candidates(const PwConfig *config, const PwOverview *overview,
                               GHashTable *needs)
{
    const PwIndex *index = overview->status->index;
    g_autoptr(GHashTable) pins = find_pins(index, overview->reasons);
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    bool has_own_or_pinned = false;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);) {
        PwEntry *entry = newest_wheel(entries);
        const PwReason *pin = g_hash_table_lookup(pins, project);
        Kind kind = kind_of(config, entry ?: ((PwEntryArray *)entries)->pdata[0], pin);
        has_own_or_pinned |= kind != KIND_OTHER;
        if (!entry || entry->origin == PW_ORIGIN_ALIAS)
            continue;
        Candidate candidate = {
            {entry, pin}, kind, count_projects(g_hash_table_lookup(needs, project))};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    /* What the index is for may be all yanked. Its dependencies do not take its place. */
    if (has_own_or_pinned && candidates->len &&
        g_array_index(candidates, Candidate, 0).kind == KIND_OTHER)
        g_array_set_size(candidates, 0);
    return candidates;
}

static PwTargetSet release_coverage(const PwOverview *overview, PwEntry *wheel)
{
    PwTargetSet set = PW_NO_TARGETS;
    const PwEntryArray *entries = pw_index_project(overview->status->index, wheel->name->project);
    PW_FOREACH(PwEntry, entry, overview->coverage ? entries : NULL)
        if (!pw_entry_yanked(entry) && pw_filename_same_release(entry->name, wheel->name))
            set = pw_target_set_union(set, pw_coverage_of(overview->coverage, entry->file));
    return set;
}

/* Installers take a pre-release unasked only where the project has nothing else. */
static bool is_hidden_prerelease(const PwIndex *index, const PwReason *reason)
{
    g_autoptr(PwVersion) version = pw_version_parse(reason->version, NULL);
    if (!version || !pw_version_is_prerelease(version))
        return false;
    PW_FOREACH(PwEntry, entry, pw_index_project(index, reason->project))
        if (!pw_version_is_prerelease(entry->name->version))
            return true;
    return false;
}

/* `brought` gains the project, and all that comes with it. */
static void add_headline(PwOverview *overview, PwHeadline headline, GHashTable *needs,
                         GHashTable *brought)
{
    g_array_append_val(overview->headlines, headline);
    overview->needs_prereleases |= pw_version_is_prerelease(headline.entry->name->version);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, headline.entry->name->project);
    g_hash_table_add(brought, headline.entry->name->project);
    PW_FOREACH(const char, project, queue) {
        const GPtrArray *reasons = g_hash_table_lookup(needs, project);
        PW_FOREACH(const PwReason, reason, reasons) {
            overview->needs_prereleases = overview->needs_prereleases ||
                                          is_hidden_prerelease(overview->status->index, reason);
            if (g_hash_table_add(brought, reason->project))
                g_ptr_array_add(queue, reason->project);
        }
    }
}

PwOverview *pw_overview_new(const PwConfig *config, const PwIndexStatus *status)
{
    PwOverview *overview = g_new(PwOverview, 1);
    *overview = (PwOverview){status, pw_needs_find(status), pw_summary_totals(status->index),
                             .headlines = g_array_new(false, false, sizeof(PwHeadline))};
    g_autoptr(GHashTable) needs = pw_groups_new();
    PW_FOREACH(const PwReason, reason, overview->reasons)
        if (reason->parent_project)
            pw_groups_add(needs, reason->parent_project, reason);
    g_autoptr(GArray) candidates = find_candidates(config, overview, needs);
    const Candidate *first = candidates->len ? &g_array_index(candidates, Candidate, 0) : NULL;
    if (status->config)
        overview->targets = pw_coverage_targets(status->index, status->config->targets,
                                                first ? first->headline.entry->name : NULL);
    overview->coverage = overview->targets ? pw_coverage_new(overview->targets) : NULL;
    if (!first)
        return overview;
    overview->served = release_coverage(overview, first->headline.entry);
    g_autoptr(GHashTable) brought = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH_VALUE(const Candidate, candidate, candidates) {
        PwEntry *entry = candidate->headline.entry;
        if (candidate->kind != first->kind || overview->headlines->len == MOST_HEADLINES)
            break;
        if (!g_hash_table_contains(brought, entry->name->project) &&
            pw_target_set_covers(release_coverage(overview, entry), overview->served))
            add_headline(overview, candidate->headline, needs, brought);
    }
    return overview;
}

void pw_overview_free(PwOverview *overview)
{
    g_ptr_array_unref(overview->reasons);
    g_array_unref(overview->headlines);
    g_clear_pointer(&overview->coverage, pw_coverage_free);
    g_clear_pointer(&overview->targets, pw_targets_free);
    g_free(overview);
}
