#include "model/entry.h"

static const char *const origin_texts[] = {"upstream", "local", "alias"};

PwEntry *pw_entry_new(PwEntry *fields)
{
    PwEntryFields entry = {
        pw_file_copy(fields->file),    fields->origin,     g_strdup(fields->yanked_upstream),
        g_strdup(fields->yanked_here), fields->file->name, g_strdup(fields->project_status)};
    return g_atomic_rc_box_dup(sizeof entry, &entry);
}

PwEntry *pw_entry_for_link(const PwLink *link, PwOrigin origin)
{
    PwFile file = pw_link_file(link);
    return pw_entry_new(&(PwEntry){&file, origin, .yanked_upstream = link->yanked,
                                   .project_status = link->project_status});
}

PwEntry *pw_entry_with_file(PwEntry *entry, PwFile *file)
{
    PwEntryFields fields = *entry;
    fields.file = file;
    return pw_entry_new(&fields);
}

PwEntry *pw_entry_with_yanks(PwEntry *entry, const char *here, const char *upstream)
{
    if (g_strcmp0(entry->yanked_here, here) == 0 &&
        g_strcmp0(entry->yanked_upstream, upstream) == 0)
        return pw_entry_ref(entry);
    return pw_entry_new(&(PwEntry){entry->file, entry->origin, upstream, .yanked_here = here,
                                   .project_status = entry->project_status});
}

PwEntry *pw_entry_ref(PwEntry *entry)
{
    return g_atomic_rc_box_acquire((void *)entry);
}

static void clear_entry(void *data)
{
    PwEntry *entry = data;
    pw_file_free(entry->file);
    g_free((char *)entry->yanked_upstream);
    g_free((char *)entry->yanked_here);
    g_free((char *)entry->project_status);
}

void pw_entry_unref(PwEntry *entry)
{
    g_atomic_rc_box_release_full((void *)entry, clear_entry);
}

const char *pw_entry_yanked(PwEntry *entry)
{
    return entry->yanked_here ? entry->yanked_here : entry->yanked_upstream;
}

const char *pw_entry_alias_of(PwEntry *entry)
{
    const PwMetadata *metadata = entry->file->metadata;
    if (entry->origin != PW_ORIGIN_ALIAS || !metadata || !metadata->requires->len)
        return NULL;
    return ((const PwRequirement *)metadata->requires->pdata[0])->project;
}

const char *pw_origin_text(PwOrigin origin)
{
    return origin_texts[origin];
}

PwOrigin pw_origin_from_text(const char *text)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(origin_texts); i++)
        if (g_strcmp0(text, origin_texts[i]) == 0)
            return (PwOrigin)i;
    return PW_ORIGIN_UPSTREAM;
}

void pw_entry_array_add(PwEntryArray *entries, PwEntry *entry)
{
    pw_entry_array_append(entries, pw_entry_ref(entry));
}

void pw_entry_array_extend(PwEntryArray *entries, const PwEntryArray *more)
{
    PW_FOREACH(PwEntry, entry, more)
        pw_entry_array_add(entries, entry);
}

PwFileArray *pw_entry_array_files(const PwEntryArray *entries)
{
    PwFileArray *files = pw_file_array_borrowing();
    PW_FOREACH(PwEntry, entry, entries)
        pw_file_array_append(files, entry->file);
    return files;
}

static int compare_entries(const void *a, const void *b)
{
    return pw_filename_compare((*(PwEntry *const *)a)->name, (*(PwEntry *const *)b)->name);
}

void pw_entry_array_sort(PwEntryArray *entries)
{
    g_ptr_array_sort(&entries->untyped, compare_entries);
}

bool pw_entry_array_is_copy(const PwEntryArray *entries, const PwEntryArray *other)
{
    return entries && other && other->len == entries->len &&
           memcmp(other->pdata, entries->pdata, entries->len * sizeof *entries->pdata) == 0;
}

bool pw_entry_array_locate(const PwEntryArray *entries, const PwFilename *name, unsigned *position)
{
    unsigned end = entries ? entries->len : 0;
    for (*position = 0; *position < end;) {
        unsigned middle = *position + (end - *position) / 2;
        int order = pw_filename_compare(entries->pdata[middle]->name, name);
        if (order == 0) {
            *position = middle;
            return true;
        }
        if (order < 0)
            *position = middle + 1;
        else
            end = middle;
    }
    return false;
}

PwEntry *pw_entry_array_find(const PwEntryArray *entries, const PwFilename *name)
{
    unsigned position;
    return pw_entry_array_locate(entries, name, &position) ? entries->pdata[position] : NULL;
}

PwEntry *pw_entry_array_find_version(const PwEntryArray *entries, const char *project,
                                     const char *version)
{
    PW_FOREACH(PwEntry, entry, project ? entries : NULL)
        if (g_str_equal(entry->name->project, project) &&
            g_str_equal(pw_version_text(entry->name->version), version))
            return entry;
    return NULL;
}

unsigned pw_entry_array_release_start(const PwEntryArray *entries, const PwFilename *name,
                                      unsigned position)
{
    while (position > 0 && pw_filename_same_release(entries->pdata[position - 1]->name, name))
        position--;
    return position;
}

unsigned pw_entry_array_release_end(const PwEntryArray *entries, unsigned start)
{
    unsigned end = start + 1;
    while (end < entries->len &&
           pw_filename_same_release(entries->pdata[start]->name, entries->pdata[end]->name))
        end++;
    return end;
}

unsigned pw_entry_array_public_version_end(const PwEntryArray *entries, unsigned start)
{
    const PwVersion *version = entries->pdata[start]->name->version;
    unsigned end = start + 1;
    while (end < entries->len &&
           pw_version_compare_public(entries->pdata[end]->name->version, version) == 0)
        end++;
    return end;
}

static PwEntry *entry_at(const PwEntryArray *entries, unsigned position)
{
    return entries && position < entries->len ? entries->pdata[position] : NULL;
}

bool pw_entry_merge_next(PwEntryMerge *merge)
{
    PwEntry *left = entry_at(merge->lefts, merge->next_left);
    PwEntry *right = entry_at(merge->rights, merge->next_right);
    int order = !left ? 1 : !right ? -1 : pw_filename_compare(left->name, right->name);
    merge->left = order <= 0 ? left : NULL;
    merge->right = order >= 0 ? right : NULL;
    merge->next_left += order <= 0;
    merge->next_right += order >= 0;
    return left || right;
}
