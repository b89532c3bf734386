#include "model/index.h"

#include "base/text.h"

PwIndex *pw_index_new(const char *name)
{
    PwIndex *index = g_new0(PwIndex, 1);
    index->name = g_strdup(name);
    index->projects =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return index;
}

PwIndex *pw_index_copy(const PwIndex *index)
{
    PwIndex *copy = pw_index_new(index->name);
    copy->snapshot = index->snapshot;
    copy->hold = g_strdup(index->hold);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);) {
        PwEntryArray *same = pw_entry_array_new();
        pw_entry_array_extend(same, entries);
        g_hash_table_insert(copy->projects, g_strdup(project), same);
    }
    return copy;
}

bool pw_index_is_unchanged(const PwIndex *index, const PwIndex *original)
{
    if (index->snapshot != original->snapshot || g_strcmp0(index->hold, original->hold) != 0 ||
        g_hash_table_size(index->projects) != g_hash_table_size(original->projects))
        return false;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);)
        if (!pw_entry_array_is_copy(entries, pw_index_project(original, project)))
            return false;
    return true;
}

void pw_index_free(PwIndex *index)
{
    g_free(index->name);
    g_free(index->hold);
    g_hash_table_unref(index->projects);
    g_free(index);
}

void pw_index_put(PwIndex *index, PwEntry *entry)
{
    PwEntryArray *entries = g_hash_table_lookup(index->projects, entry->name->project);
    if (!entries) {
        entries = pw_entry_array_new();
        g_hash_table_insert(index->projects, g_strdup(entry->name->project), entries);
    }
    PwEntry *kept = pw_entry_ref(entry);
    unsigned position;
    if (pw_entry_array_locate(entries, entry->name, &position)) {
        pw_entry_unref(entries->pdata[position]);
        entries->pdata[position] = kept;
    } else {
        g_ptr_array_insert(&entries->untyped, (int)position, (void *)kept);
    }
}

void pw_index_drop(PwIndex *index, PwEntry *entry)
{
    PwEntryArray *entries = g_hash_table_lookup(index->projects, entry->name->project);
    unsigned position;
    if (!pw_entry_array_locate(entries, entry->name, &position))
        return;
    if (entries->len == 1)
        g_hash_table_remove(index->projects, entry->name->project);
    else
        g_ptr_array_remove_index(&entries->untyped, position);
}

PwEntry *pw_index_find(const PwIndex *index, const PwFilename *name)
{
    return pw_entry_array_find(pw_index_project(index, name->project), name);
}

PwEntry *pw_index_find_release(const PwIndex *index, const PwFilename *name)
{
    const PwEntryArray *entries = pw_index_project(index, name->project);
    unsigned position;
    pw_entry_array_locate(entries, name, &position);
    for (unsigned i = position ? position - 1 : 0; entries && i <= position && i < entries->len;
         i++)
        if (pw_filename_same_release(entries->pdata[i]->name, name))
            return entries->pdata[i];
    return NULL;
}

const PwEntryArray *pw_index_project(const PwIndex *index, const char *project)
{
    return g_hash_table_lookup(index->projects, project);
}

PwEntry *pw_index_find_version(const PwIndex *index, const char *project, const char *version)
{
    g_autoptr(PwVersion) parsed = project ? pw_version_parse(version, NULL) : NULL;
    PwFilename release = {.text = "", .project = (char *)project, .version = parsed};
    return parsed ? pw_index_find_release(index, &release) : NULL;
}

PwEntryArray *pw_index_entries(const PwIndex *index)
{
    PwEntryArray *all = pw_entry_array_new();
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    PW_FOREACH(char, project, projects)
        pw_entry_array_extend(all, pw_index_project(index, project));
    return all;
}

PwEntryArray *pw_index_entries_not_in(const PwIndex *index, const PwIndex *other)
{
    PwEntryArray *missing = pw_entry_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);) {
        PwEntryMerge merge = {.lefts = entries, .rights = pw_index_project(other, project)};
        if (pw_entry_array_is_copy(merge.lefts, merge.rights))
            continue;
        while (pw_entry_merge_next(&merge))
            if (merge.left && (!merge.right ||
                               g_strcmp0(merge.left->file->sha256, merge.right->file->sha256) != 0))
                pw_entry_array_add(missing, merge.left);
    }
    pw_entry_array_sort(missing);
    return missing;
}

PwEntryArray *pw_index_matching(const PwIndex *index, const PwRequirement *requirement)
{
    const PwEntryArray *entries = pw_index_project(index, requirement->project);
    PwEntryArray *matching = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_filename_matches(entry->name, requirement))
            pw_entry_array_add(matching, entry);
    return matching;
}

PwEntryArray *pw_index_real_entries(const PwIndex *index, PwEntry *alias)
{
    return pw_index_matching(index, g_ptr_array_index(alias->file->metadata->requires, 0));
}

bool pw_index_has_yanks(const PwIndex *index)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (const PwEntryArray *entries; g_hash_table_iter_next(&iter, NULL, (void **)&entries);)
        PW_FOREACH(PwEntry, entry, entries)
            if (pw_entry_yanked(entry))
                return true;
    return false;
}

const char *pw_index_yank_for(const PwIndex *index, const PwFilename *name)
{
    const PwEntryArray *entries = pw_index_project(index, name->project);
    unsigned position;
    if (pw_entry_array_locate(entries, name, &position))
        return entries->pdata[position]->yanked_here;
    position = pw_entry_array_release_start(entries, name, position);
    const char *reason = NULL;
    for (; entries && position < entries->len &&
           pw_filename_same_release(entries->pdata[position]->name, name);
         position++)
        if (!(reason = entries->pdata[position]->yanked_here))
            break;
    return reason;
}
