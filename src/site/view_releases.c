/* The table of an index's releases: their sizes, platforms, renames, yanks and reasons. */
#include "site/view.h"

#include "base/groups.h"
#include "base/text.h"
#include "site/redact.h"

/* Past this many releases, only the newest of each project have a row. */
#define MOST_ROWS 2000
#define MOST_REASONS 3
/* A project with this many nightlies has one row for them, which lists the newest. */
#define LEAST_FOLDED 4
#define MOST_FOLDED_LISTED 100

typedef struct {
    const PwIndex *index;
    bool has_no_pins;
    const PwTargets *targets; /* NULL, like `coverage`, if the index has left the config */
    PwCoverage *coverage;
    GHashTable *reasons; /* "PROJECT VERSION" to GPtrArray of PwReason */
    GHashTable *renames; /* likewise to PwRename, under each of its two names */
    json_t *platforms;   /* a PwTargetSet as text to its view, which rows share */
} Table;

/* The files of one release. */
typedef struct {
    PwEntry *const *entries;
    unsigned count;
} Release;

static void group(GHashTable *groups, const char *project, const char *version, void *item)
{
    g_autofree char *key = g_strconcat(project, " ", version, NULL);
    pw_groups_add(groups, key, item);
}

/* The files of one release can spell its version differently: 12.9.2 and 12.9.2.0. */
static const GPtrArray *find_group(GHashTable *groups, Release release)
{
    const GPtrArray *items = NULL;
    for (unsigned i = 0; i < release.count && !items; i++) {
        g_autofree char *key = pw_filename_release_text(release.entries[i]->name);
        items = g_hash_table_lookup(groups, key);
    }
    return items;
}

static Table open_table(const PwOverview *overview)
{
    const PwIndexStatus *status = overview->status;
    Table table = {status->index,     status->config && !*status->config->pins,
                   overview->targets, overview->coverage,
                   pw_groups_new(),   pw_groups_new(),
                   json_object()};
    PW_FOREACH(PwReason, reason, overview->reasons)
        group(table.reasons, reason->project, reason->version, reason);
    PW_FOREACH(PwRename, rename, status->renames) {
        group(table.renames, rename->requested, rename->version, rename);
        group(table.renames, rename->resolved, rename->version, rename);
    }
    return table;
}

static void close_table(Table *table)
{
    g_hash_table_unref(table->reasons);
    g_hash_table_unref(table->renames);
    json_decref(table->platforms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, close_table)

static json_t *platforms_view(const PwTargets *targets, PwTargetSet set)
{
    json_t *view = json_object();
    pw_view_set_number(view, "gap", !pw_target_set_equal(set, pw_targets_all(targets)));
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        PwTargetSet all = pw_targets_of_platform(targets, i);
        json_t *item = pw_view_append(view, "platforms");
        pw_view_set(item, "platform", pw_platform_text(targets->platforms->pdata[i]));
        pw_view_set_number(item, "missing", !pw_target_set_overlaps(set, all));
        pw_view_take(item, "only",
                     pw_target_set_covers(set, all) ? NULL : pw_view_pythons(targets, i, set));
    }
    return view;
}

static void add_platforms(Table *table, Release release, json_t *row)
{
    PwTargetSet set = PW_NO_TARGETS;
    for (unsigned i = 0; i < release.count; i++)
        set = pw_target_set_union(set, pw_coverage_of(table->coverage, release.entries[i]->file));
    g_autofree char *key = g_strdup_printf("%" G_GINT64_MODIFIER "x %s", set.first, set.rest ?: "");
    if (!json_object_get(table->platforms, key))
        json_object_set_new(table->platforms, key, platforms_view(table->targets, set));
    json_object_set_nocheck(row, "coverage", json_object_get(table->platforms, key));
}

static void add_files(Release release, json_t *row)
{
    gint64 bytes = 0;
    unsigned yanks = 0;
    const char *reason = NULL;
    for (unsigned i = 0; i < release.count; i++) {
        PwEntry *entry = release.entries[i];
        bytes += entry->file->size;
        yanks += pw_entry_yanked(entry) != NULL;
        reason = reason && *reason ? reason : pw_entry_yanked(entry);
        if (!pw_filename_is_wheel(entry->name))
            pw_view_set_number(row, "sdist", true);
        if (entry->origin == PW_ORIGIN_LOCAL)
            pw_view_set_number(row, "local", true);
    }
    pw_view_take(row, "size", pw_text_size(bytes));
    if (release.count > 1)
        pw_view_set_number(row, "files", release.count);
    if (reason) {
        pw_view_set(row, "yanked", yanks == release.count ? "yanked" : "partly yanked");
        pw_view_take(row, "yank_reason", pw_text_printable(reason));
    }
    PwEntry *last = release.entries[release.count - 1];
    if (last->file->metadata && last->file->metadata->license)
        pw_view_take(row, "license", pw_text_printable(last->file->metadata->license));
    if (last->project_status)
        pw_view_take(row, "project_status",
                     g_strndup(last->project_status, strcspn(last->project_status, ":")));
}

static void add_reason(const Table *table, const PwReason *reason, json_t *row)
{
    json_t *item = pw_view_append(row, "reasons");
    pw_view_take(item, "requirement", reason->requirement ? pw_redact(reason->requirement) : NULL);
    if (reason->place) {
        g_autofree char *name = g_path_get_basename(reason->place);
        pw_view_take(item, "place", pw_text_printable(name));
    } else if (reason->parent_project) {
        pw_view_set(item, "parent", reason->parent_project);
        pw_view_set(item, "parent_version", reason->parent_version);
        pw_view_set_number(item, "linked",
                           !!pw_index_project(table->index, reason->parent_project));
    }
}

/* Pins come before the releases that need it. */
static void add_reasons(const Table *table, Release release, json_t *row)
{
    const GPtrArray *reasons = find_group(table->reasons, release);
    unsigned count = 0;
    for (int pins = 1; reasons && pins >= 0; pins--) {
        PW_FOREACH(const PwReason, reason, reasons)
            if ((reason->place != NULL) == pins && count++ < MOST_REASONS)
                add_reason(table, reason, row);
        if (pins && count)
            pw_view_set_number(row, "pinned", true);
    }
    if (count > MOST_REASONS)
        pw_view_set_number(row, "more_reasons", count - MOST_REASONS);
}

static void add_renames(const Table *table, Release release, json_t *row)
{
    const char *project = release.entries[0]->name->project;
    const GPtrArray *renames = find_group(table->renames, release);
    PW_FOREACH(const PwRename, rename, renames) {
        pw_view_set_number(row, "renamed", true);
        if (g_str_equal(rename->resolved, project))
            pw_view_set(pw_view_append(row, "other_names"), "other_name", rename->requested);
        else
            pw_view_take(row, "evidence", pw_redact(rename->reason));
    }
}

static json_t *add_row(Table *table, Release release, json_t *project)
{
    PwEntry *entry = release.entries[0];
    const char *real = pw_entry_alias_of(entry);
    json_t *row = pw_view_append(project, "releases");
    pw_view_set(row, "version", pw_version_text(entry->name->version));
    add_files(release, row);
    add_reasons(table, release, row);
    add_renames(table, release, row);
    if (real) {
        pw_view_set(row, "alias_of", real);
        pw_view_set_number(row, "renamed", true);
    } else if (table->coverage) {
        add_platforms(table, release, row);
    }
    return row;
}

/* The release whose last file is just before `end`. */
static Release release_before(const PwEntryArray *entries, unsigned end)
{
    unsigned start = pw_entry_array_release_start(entries, entries->pdata[end - 1]->name, end);
    return (Release){(PwEntry *const *)&entries->pdata[start], end - start};
}

/* A development release. One that is yanked or pinned is worth a row of its own. */
static bool is_plain_nightly(const Table *table, Release release)
{
    if (!pw_version_has(release.entries[0]->name->version, PW_VERSION_DEV))
        return false;
    for (unsigned i = 0; i < release.count; i++)
        if (pw_entry_yanked(release.entries[i]))
            return false;
    PW_FOREACH(const PwReason, reason, find_group(table->reasons, release))
        if (reason->place)
            return false;
    return true;
}

/* `nightlies` are the Release that come before the one of `row`, newest first. */
static void fold_into(json_t *row, const GArray *nightlies)
{
    gint64 bytes = 0;
    PW_FOREACH_VALUE(const Release, release, nightlies)
        for (unsigned i = 0; i < release->count; i++)
            bytes += release->entries[i]->file->size;
    unsigned listed = MIN(nightlies->len, MOST_FOLDED_LISTED);
    for (unsigned i = 0; i < listed; i++)
        pw_view_set(
            pw_view_append(row, "folded"), "version",
            pw_version_text(g_array_index(nightlies, Release, i).entries[0]->name->version));
    pw_view_set_number(row, "folded_count", nightlies->len);
    pw_view_set_number(row, "folded_unlisted", nightlies->len - listed);
    pw_view_take(row, "folded_size", pw_text_size(bytes));
}

static unsigned count_nightlies(const PwEntryArray *entries)
{
    unsigned count = 0;
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i))
        count += pw_version_has(entries->pdata[i]->name->version, PW_VERSION_DEV);
    return count;
}

/* Returns whether the limit on rows left some out. */
static bool add_project(Table *table, const char *name, unsigned most_rows, json_t *view)
{
    const PwEntryArray *entries = pw_index_project(table->index, name);
    PwEntry *newest = entries->pdata[entries->len - 1];
    json_t *project = pw_view_append(view, "projects");
    pw_view_set(project, "project", name);
    json_t *first = NULL, *nightly = NULL;
    bool folds = count_nightlies(entries) >= LEAST_FOLDED;
    g_autoptr(GArray) folded = g_array_new(false, false, sizeof(Release));
    unsigned count = 0;
    for (unsigned end = entries->len; end > 0;) {
        Release release = release_before(entries, end);
        end -= release.count;
        if (nightly && is_plain_nightly(table, release)) {
            g_array_append_val(folded, release);
            continue;
        }
        json_t *row = count++ < most_rows ? add_row(table, release, project) : NULL;
        first = first ?: row;
        if (folds && !nightly && !pw_entry_yanked(release.entries[0]) &&
            pw_version_has(release.entries[0]->name->version, PW_VERSION_DEV))
            nightly = row;
    }
    pw_view_set_number(first, "copied", table->has_no_pins);
    if (folded->len > 0)
        fold_into(nightly, folded);
    if (newest->origin != PW_ORIGIN_ALIAS && newest->file->metadata &&
        newest->file->metadata->summary)
        pw_view_take(first, "summary", pw_text_printable(newest->file->metadata->summary));
    if (count > most_rows)
        pw_view_set_count(first, "older", count - most_rows, "older release");
    return count > most_rows;
}

void pw_view_add_releases(json_t *view, const PwOverview *overview)
{
    const PwIndexStatus *status = overview->status;
    g_auto(Table) table = open_table(overview);
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(status->index->projects);
    unsigned most_rows =
        overview->totals.releases > MOST_ROWS ? MAX(MOST_ROWS / projects->len, 1) : MOST_ROWS;
    bool is_cut = false;
    PW_FOREACH(char, project, projects)
        is_cut |= add_project(&table, project, most_rows, view);
    if (is_cut)
        pw_view_set_count(view, "row_limit", most_rows, "newest release");
}
