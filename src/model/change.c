#include "model/change.h"

#include "base/text.h"
#include "model/accelerator.h"

static void free_change(void *data)
{
    PwChange *change = data;
    g_clear_pointer(&change->before, pw_entry_unref);
    g_clear_pointer(&change->after, pw_entry_unref);
    g_free(change);
}

static PwChange *add_change(GPtrArray *changes, PwChangeKind kind, PwEntry *before, PwEntry *after)
{
    PwChange *change = g_new0(PwChange, 1);
    change->kind = kind;
    change->before = before ? pw_entry_ref(before) : NULL;
    change->after = after ? pw_entry_ref(after) : NULL;
    g_ptr_array_add(changes, change);
    return change;
}

/* A cursor over the releases in a sorted array of files, which may be NULL. */
typedef struct {
    const PwEntryArray *entries;
    unsigned start, end;
} Release;

static PwEntry *first_file(const Release *release)
{
    return release->start < release->end ? release->entries->pdata[release->start] : NULL;
}

static void advance(Release *release)
{
    release->start = release->end;
    if (release->entries && release->start < release->entries->len)
        release->end = pw_entry_array_release_end(release->entries, release->start);
}

static void count_files(PwChange *change, unsigned changed, unsigned all)
{
    change->changed_files = changed;
    change->files = all;
}

static void compare_files(GPtrArray *changes, const Release *before, const Release *after)
{
    bool same_files = before->end - before->start == after->end - after->start;
    PwEntry *reyanked = NULL;
    unsigned files = after->end - after->start, replaced = 0, reyanks = 0;
    for (unsigned i = after->start; i < after->end; i++) {
        PwEntry *entry = after->entries->pdata[i];
        PwEntry *old = pw_entry_array_find(before->entries, entry->name);
        same_files = same_files && old;
        replaced += old && g_strcmp0(old->file->sha256, entry->file->sha256) != 0;
        if (old && g_strcmp0(pw_entry_yanked(old), pw_entry_yanked(entry)) != 0) {
            reyanked = entry;
            reyanks++;
        }
    }
    if (!g_str_equal(first_file(before)->name->project, first_file(after)->name->project))
        add_change(changes, PW_CHANGE_RENAMED, first_file(before), first_file(after));
    else if (!same_files || replaced)
        count_files(add_change(changes, PW_CHANGE_FILES, first_file(before), first_file(after)),
                    replaced, files);
    if (!reyanked)
        return;
    PwChangeKind kind = pw_entry_yanked(reyanked) ? PW_CHANGE_YANKED : PW_CHANGE_UNYANKED;
    count_files(add_change(changes, kind, first_file(before), reyanked), reyanks, files);
}

static int compare_versions(PwEntry *a, PwEntry *b)
{
    return !a ? 1 : !b ? -1 : pw_version_compare(a->name->version, b->name->version);
}

static PwEntry *last_of(const PwEntryArray *entries)
{
    return entries && entries->len ? entries->pdata[entries->len - 1] : NULL;
}

/* A change of the newest release is an upgrade or a downgrade, unless files only leave. */
static void pair_newest(GPtrArray *changes, PwEntry *before, PwEntry *after, PwEntryArray *gone,
                        PwEntryArray *come)
{
    int order = before && come->len ? compare_versions(after, before) : 0;
    if (!order)
        return;
    bool stays = compare_versions(last_of(gone), before) != 0;
    bool has_come = compare_versions(last_of(come), after) == 0;
    add_change(changes, order > 0 ? PW_CHANGE_UPGRADED : PW_CHANGE_DOWNGRADED, before,
               has_come ? last_of(come) : after)
        ->before_stays = stays;
    g_ptr_array_set_size(&come->untyped, (int)come->len - has_come);
    g_ptr_array_set_size(&gone->untyped, (int)gone->len - !stays);
}

static void compare_project(GPtrArray *changes, const PwEntryArray *old, const PwEntryArray *new)
{
    if (pw_entry_array_is_copy(old, new))
        return;
    g_autoptr(PwEntryArray) gone = pw_entry_array_borrowing();
    g_autoptr(PwEntryArray) come = pw_entry_array_borrowing();
    Release before = {old, 0, 0};
    Release after = {new, 0, 0};
    advance(&before);
    advance(&after);
    while (first_file(&before) || first_file(&after)) {
        int order = compare_versions(first_file(&before), first_file(&after));
        if (order == 0)
            compare_files(changes, &before, &after);
        else
            pw_entry_array_append(order < 0 ? gone : come,
                                  first_file(order < 0 ? &before : &after));
        if (order <= 0)
            advance(&before);
        if (order >= 0)
            advance(&after);
    }
    pair_newest(changes, last_of(old), last_of(new), gone, come);
    PW_FOREACH(PwEntry, entry, come)
        add_change(changes, PW_CHANGE_ADDED, NULL, entry);
    for (unsigned i = 0; i < gone->len; i++)
        add_change(changes, PW_CHANGE_REMOVED, gone->pdata[i], NULL);
}

/* Aliases pair with nothing: the real project says what changed. */
static char *pairing_key(const PwIndex *index, const char *project)
{
    bool alias = pw_entry_alias_of(last_of(pw_index_project(index, project))) != NULL;
    return alias ? g_strconcat("alias ", project, NULL) : pw_accelerator_library(project);
}

/* For each project that only `after` has, the one that only `before` has of the same library. */
static GHashTable *find_predecessors(const PwIndex *before, const GPtrArray *old_projects,
                                     const PwIndex *after, const GPtrArray *new_projects)
{
    g_autoptr(GHashTable) gone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < old_projects->len; i++)
        if (!pw_index_project(after, old_projects->pdata[i]))
            g_hash_table_insert(gone, pairing_key(before, old_projects->pdata[i]),
                                old_projects->pdata[i]);
    GHashTable *predecessors = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < new_projects->len && g_hash_table_size(gone); i++) {
        g_autofree char *key = pairing_key(after, new_projects->pdata[i]);
        char *old = g_hash_table_lookup(gone, key);
        if (old && !pw_index_project(before, new_projects->pdata[i])) {
            g_hash_table_insert(predecessors, new_projects->pdata[i], old);
            g_hash_table_remove(gone, key);
        }
    }
    return predecessors;
}

GPtrArray *pw_changes_between(const PwIndex *before, const PwIndex *after)
{
    g_autoptr(GPtrArray) old = pw_text_sorted_keys(before->projects);
    g_autoptr(GPtrArray) new = pw_text_sorted_keys(after->projects);
    g_autoptr(GHashTable) predecessors = find_predecessors(before, old, after, new);
    g_autoptr(GHashTable) compared = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);
    for (unsigned i = 0; i < new->len; i++) {
        char *predecessor = g_hash_table_lookup(predecessors, new->pdata[i]);
        char *name = predecessor ? predecessor : new->pdata[i];
        g_hash_table_add(compared, name);
        compare_project(changes, pw_index_project(before, name),
                        pw_index_project(after, new->pdata[i]));
    }
    for (unsigned i = 0; i < old->len; i++)
        if (!g_hash_table_contains(compared, old->pdata[i]))
            compare_project(changes, pw_index_project(before, old->pdata[i]), NULL);
    return changes;
}

const char *pw_change_kind_text(PwChangeKind kind)
{
    static const char *const texts[] = {"added",   "removed", "upgraded", "downgraded",
                                        "renamed", "changed", "yanked",   "unyanked"};
    return texts[kind];
}

char *pw_change_describe(const PwChange *change)
{
    PwEntry *entry = change->after ? change->after : change->before;
    g_assert(entry);
    g_autofree char *first =
        pw_filename_release_text((change->before ? change->before : entry)->name);
    g_autofree char *last = pw_filename_release_text(entry->name);
    GString *text = g_string_new(first);
    if (change->before && !g_str_equal(change->before->name->project, entry->name->project))
        g_string_append_printf(text, " → %s", last);
    else if (change->before && !pw_filename_same_release(change->before->name, entry->name))
        g_string_append_printf(text, " → %s", pw_version_text(entry->name->version));
    if (pw_entry_alias_of(entry))
        g_string_append_printf(text, " (alias of %s)", pw_entry_alias_of(entry));
    if (change->after && change->kind != PW_CHANGE_YANKED && pw_entry_yanked(entry))
        g_string_append(text, " (yanked)");
    if (change->kind == PW_CHANGE_FILES && change->changed_files)
        g_string_append_printf(text, " (%u of %u replaced)", change->changed_files, change->files);
    else if (change->kind == PW_CHANGE_FILES)
        g_string_append(text, " (its set of files)");
    else if (change->changed_files < change->files)
        g_string_append_printf(text, " (%u of %u files)", change->changed_files, change->files);
    if (change->kind == PW_CHANGE_YANKED && *pw_entry_yanked(entry))
        g_string_append_printf(text, ": %s", pw_entry_yanked(entry));
    return g_string_free(text, false);
}
