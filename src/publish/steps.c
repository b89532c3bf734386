#include "publish/steps.h"

#include "base/array.h"
#include "base/text.h"
#include "model/layout.h"

typedef struct {
    const PwDeletionRule *rule;
    const PwManifest *wanted;
    PwManifest *recorded;
    PwDestinationFs *fs;
    PwSteps *plan;
    unsigned top_rank; /* at the destination; nothing there depends on a page of this rank */
} Planner;

static void clear_step(void *data)
{
    g_free(((PwStep *)data)->path);
}

static PwSteps *steps_new(void)
{
    PwSteps *plan = g_new(PwSteps, 1);
    *plan =
        (PwSteps){g_array_new(false, false, sizeof(PwStep)), g_ptr_array_new_with_free_func(g_free),
                  g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                  g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(plan->steps, clear_step);
    return plan;
}

void pw_steps_free(PwSteps *plan)
{
    g_array_unref(plan->steps);
    g_ptr_array_unref(plan->conflicts);
    g_ptr_array_unref(plan->withheld);
    g_ptr_array_unref(plan->restored);
    g_ptr_array_unref(plan->unknown);
    g_free(plan);
}

static gboolean is_not_in(void *key, void *value G_GNUC_UNUSED, void *table)
{
    return !g_hash_table_contains(table, key);
}

/* A page that is there without our record, and has our very bytes, is a copy of ours. */
static bool adopt_copies(const Planner *planner, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) same_size = g_ptr_array_new();
    PW_FOREACH(char, path, paths) {
        if (pw_media_part(path) != PW_PART_POOL && !pw_manifest_file(planner->recorded, path) &&
            planner->fs->size(planner->fs, path) == pw_manifest_file(planner->wanted, path)->size)
            g_ptr_array_add(same_size, path);
    }
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (same_size->len && !planner->fs->hash(planner->fs, same_size, hashes, error))
        return false;
    PW_FOREACH(const char, path, same_size) {
        const PwManifestFile *file = pw_manifest_file(planner->wanted, path);
        if (g_strcmp0(g_hash_table_lookup(hashes, path), file->sha256) == 0)
            pw_manifest_put_file(planner->recorded, path, file->size, file->sha256);
    }
    return true;
}

static void add_send(const Planner *planner, const char *path, PwStep step)
{
    step.media = pw_media_of(path);
    step.path = g_strdup(path);
    step.size = pw_manifest_file(planner->wanted, path)->size;
    step.source = pw_manifest_file(planner->wanted, path)->source;
    g_array_append_val(planner->plan->steps, step);
}

/* `sent` is NULL if the file is not there. */
static void add_project_page(const Planner *planner, const char *path, const PwManifestFile *sent)
{
    const PwManifestPage *page = pw_manifest_page_of(planner->wanted, path);
    const PwManifestPage *before = sent ? pw_manifest_page_of(planner->recorded, path) : NULL;
    bool gains = !before || g_hash_table_find(page->links, is_not_in, before->links);
    bool is_union = gains && before && before->rank < planner->top_rank &&
                    (!sent->sha256 || g_hash_table_find(before->links, is_not_in, page->links));
    if (gains)
        add_send(planner, path,
                 (PwStep){.phase = PW_PHASE_GAINS, .order = page->rank, .is_union = is_union});
    if (!gains || is_union)
        add_send(planner, path, (PwStep){.phase = PW_PHASE_LOSSES, .order = -(gint64)before->rank});
}

static void add_file(const Planner *planner, const char *path, const PwManifestFile *sent)
{
    static const PwPhase phases[] = {[PW_PART_POOL] = PW_PHASE_POOL,
                                     [PW_PART_INSTALLER_PAGE] = PW_PHASE_ROOTS,
                                     [PW_PART_PEOPLE_PAGE] = PW_PHASE_PEOPLE};
    if (pw_manifest_page_of(planner->wanted, path))
        add_project_page(planner, path, sent);
    else
        add_send(planner, path, (PwStep){.phase = phases[pw_media_part(path)]});
}

static void plan_wanted(const Planner *planner, char *path)
{
    const PwManifestFile *file = pw_manifest_file(planner->wanted, path);
    PwManifestFile *sent = pw_manifest_file(planner->recorded, path);
    gint64 size = planner->fs->size(planner->fs, path);
    PwPart part = pw_media_part(path);
    /* In the pool the path fixes the bytes, so a file of the right size serves, whoever sent it. */
    if (size == file->size &&
        (part == PW_PART_POOL || (sent && g_strcmp0(sent->sha256, file->sha256) == 0))) {
        if (sent)
            pw_text_set(&sent->sha256, file->sha256);
    } else if (size == PW_SIZE_NOT_A_FILE || (size != PW_SIZE_ABSENT && !sent)) {
        PwSteps *plan = planner->plan;
        g_ptr_array_add(part == PW_PART_PEOPLE_PAGE ? plan->withheld : plan->conflicts,
                        g_strdup(path));
    } else {
        if (size != PW_SIZE_ABSENT && sent->sha256 && size != sent->size)
            g_ptr_array_add(planner->plan->restored, g_strdup(path));
        add_file(planner, path, size == PW_SIZE_ABSENT ? NULL : sent);
    }
}

static void add_deletion(const Planner *planner, const char *path)
{
    PwStep step = {.phase = PW_PHASE_UNLINKED, .deletes = true, .path = g_strdup(path)};
    if (pw_media_part(path) == PW_PART_INSTALLER_PAGE) {
        const PwManifestPage *page = pw_manifest_page_of(planner->recorded, path);
        step.phase = PW_PHASE_LOSSES;
        step.order = page ? -(gint64)page->rank : G_MININT64;
    }
    g_array_append_val(planner->plan->steps, step);
}

/* A page that the database does not want is one that it has dropped, if it knows the index. */
static PwUnlisted find_unwanted(const PwDeletionRule *rule, const char *path)
{
    PwPart part = pw_media_part(path);
    if (part == PW_PART_POOL)
        return rule->find_file(path, rule->data);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *parent = g_path_get_dirname(folder);
    bool is_dropped =
        part == PW_PART_INSTALLER_PAGE
            ? rule->knows_index(folder, rule->data) || rule->knows_index(parent, rule->data)
            : !g_str_has_suffix(path, "/" PW_STATE_FILE) ||
                  rule->knows_index(strchr(folder, '/') ? strchr(folder, '/') + 1 : "", rule->data);
    return is_dropped ? PW_UNLISTED_COLLECTED : PW_UNLISTED_UNKNOWN;
}

/* A wheel that no page links to stays until gc, for clients with a cached page or a lock file. */
static void plan_unwanted(const Planner *planner, const char *path)
{
    const PwDeletionRule *rule = planner->rule;
    const PwManifestFile *sent = pw_manifest_file(planner->recorded, path);
    gint64 size = planner->fs->size(planner->fs, path);
    if (size < 0 || (sent->sha256 && size != sent->size)) {
        g_hash_table_remove(planner->recorded->files, path);
        return;
    }
    PwUnlisted state = find_unwanted(rule, path);
    bool may_delete = rule->deletes_collected || pw_media_part(path) != PW_PART_POOL;
    if (state == PW_UNLISTED_UNKNOWN && !rule->deletes_unknown)
        g_ptr_array_add(planner->plan->unknown, g_strdup(path));
    else if (state != PW_UNLISTED_KEPT && may_delete)
        add_deletion(planner, path);
}

static int compare_batches(const PwStep *a, const PwStep *b)
{
    if (a->phase != b->phase)
        return a->phase < b->phase ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    if (a->deletes != b->deletes)
        return a->deletes ? 1 : -1;
    return a->is_union != b->is_union ? a->is_union - b->is_union : g_strcmp0(a->source, b->source);
}

static int compare_steps(const void *left, const void *right)
{
    const PwStep *a = left, *b = right;
    int order = compare_batches(a, b);
    return order ? order : (a->media > b->media) - (a->media < b->media);
}

static void raise_to_rank(void *directory G_GNUC_UNUSED, void *page, void *top)
{
    *(unsigned *)top = MAX(*(unsigned *)top, ((const PwManifestPage *)page)->rank);
}

/* Sorted: the paths of `manifest` that `other` lacks, or with `or_differ` has other bytes for. */
static GPtrArray *paths_not_in(const PwManifest *manifest, const PwManifest *other, bool or_differ)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter files;
    g_hash_table_iter_init(&files, manifest->files);
    for (void *path, *value; g_hash_table_iter_next(&files, &path, &value);) {
        const PwManifestFile *file = value, *twin = pw_manifest_file(other, path);
        if (!twin || (or_differ && (!twin->sha256 || g_strcmp0(twin->sha256, file->sha256) != 0)))
            g_ptr_array_add(paths, g_strdup(path));
    }
    pw_text_sort(paths);
    return paths;
}

static bool look_at_changes(PwDestinationFs *fs, const GPtrArray *changed,
                            const GPtrArray *unwanted, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_extend(paths, (GPtrArray *)changed, NULL, NULL);
    PW_FOREACH(char, path, unwanted)
        if (pw_media_part(path) != PW_PART_POOL)
            g_ptr_array_add(paths, path);
    return fs->look(fs, paths, error);
}

PwSteps *pw_steps_plan(const PwDeletionRule *rule, const PwManifest *wanted, PwRecord *record,
                       GError **error)
{
    PwManifest *recorded = record->manifest;
    g_autoptr(PwSteps) plan = steps_new();
    Planner planner = {rule, wanted, recorded, record->fs, plan, 0};
    g_hash_table_foreach(recorded->pages, raise_to_rank, &planner.top_rank);
    g_autoptr(GPtrArray) paths = record->is_trusted ? paths_not_in(wanted, recorded, true)
                                                    : pw_text_sorted_keys(wanted->files);
    g_autoptr(GPtrArray) unwanted = paths_not_in(recorded, wanted, false);
    if ((record->is_trusted && !look_at_changes(record->fs, paths, unwanted, error)) ||
        !adopt_copies(&planner, paths, error))
        return NULL;
    PW_FOREACH(char, path, paths)
        plan_wanted(&planner, path);
    PW_FOREACH(const char, path, unwanted)
        if (!record->is_trusted || pw_media_part(path) != PW_PART_POOL)
            plan_unwanted(&planner, path);
    g_array_sort(plan->steps, compare_steps);
    return g_steal_pointer(&plan);
}

unsigned pw_steps_batch_end(const PwSteps *plan, unsigned start, bool by_media)
{
    const PwStep *steps = &g_array_index(plan->steps, PwStep, 0);
    unsigned end = start + 1;
    while (end < plan->steps->len && compare_batches(&steps[start], &steps[end]) == 0 &&
           (!by_media || steps[start].media == steps[end].media))
        end++;
    return end;
}

void pw_steps_note_begun(const PwSteps *plan, const PwManifest *wanted, PwManifest *recorded)
{
    PW_FOREACH_VALUE(const PwStep, step, plan->steps) {
        const PwManifestPage *before = pw_manifest_page_of(recorded, step->path);
        const PwManifestPage *after = pw_manifest_page_of(wanted, step->path);
        if (!step->deletes)
            pw_manifest_put_file(recorded, step->path, step->size, NULL);
        if (before && after)
            g_hash_table_foreach_remove(before->links, is_not_in, after->links);
    }
}

static void copy_link(void *id, void *value G_GNUC_UNUSED, void *links)
{
    g_hash_table_add(links, g_strdup(id));
}

static void copy_page(void *directory, void *value, void *manifest)
{
    const PwManifestPage *page = value;
    PwManifestPage *copy = pw_manifest_put_page(manifest, directory, page->rank);
    g_hash_table_foreach(page->links, copy_link, copy->links);
}

void pw_steps_note_done(const PwSteps *plan, const PwManifest *wanted, PwManifest *recorded)
{
    PW_FOREACH_VALUE(const PwStep, step, plan->steps) {
        if (step->deletes)
            g_hash_table_remove(recorded->files, step->path);
        else
            pw_manifest_put_file(recorded, step->path, step->size,
                                 pw_manifest_file(wanted, step->path)->sha256);
    }
    g_hash_table_remove_all(recorded->pages);
    g_hash_table_foreach(wanted->pages, copy_page, recorded);
}
