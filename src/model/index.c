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
    for (void *project, *files; g_hash_table_iter_next(&iter, &project, &files);) {
        GPtrArray *same = pw_file_array_new();
        pw_file_array_extend(same, files);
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
    for (void *project, *value; g_hash_table_iter_next(&iter, &project, &value);) {
        const GPtrArray *files = value, *old = pw_index_project(original, project);
        if (!old || old->len != files->len ||
            memcmp(old->pdata, files->pdata, files->len * sizeof *files->pdata) != 0)
            return false;
    }
    return true;
}

void pw_index_free(PwIndex *index)
{
    g_free(index->name);
    g_free(index->hold);
    g_hash_table_unref(index->projects);
    g_free(index);
}

void pw_index_put(PwIndex *index, const PwFile *file)
{
    GPtrArray *files = g_hash_table_lookup(index->projects, file->name->project);
    if (!files) {
        files = pw_file_array_new();
        g_hash_table_insert(index->projects, g_strdup(file->name->project), files);
    }
    PwFile *kept = pw_file_ref(file);
    unsigned position;
    if (pw_file_array_locate(files, file->name, &position)) {
        pw_file_unref(files->pdata[position]);
        files->pdata[position] = kept;
    } else {
        g_ptr_array_insert(files, (int)position, kept);
    }
}

void pw_index_drop(PwIndex *index, const PwFile *file)
{
    GPtrArray *files = g_hash_table_lookup(index->projects, file->name->project);
    unsigned position;
    if (!pw_file_array_locate(files, file->name, &position))
        return;
    if (files->len == 1)
        g_hash_table_remove(index->projects, file->name->project);
    else
        g_ptr_array_remove_index(files, position);
}

PwFile *pw_index_find(const PwIndex *index, const PwFilename *name)
{
    return pw_file_array_find(pw_index_project(index, name->project), name);
}

PwFile *pw_index_find_release(const PwIndex *index, const PwFile *file)
{
    const GPtrArray *files = pw_index_project(index, file->name->project);
    unsigned position;
    pw_file_array_locate(files, file->name, &position);
    for (unsigned i = position ? position - 1 : 0; files && i <= position && i < files->len; i++)
        if (pw_file_same_release(files->pdata[i], file))
            return files->pdata[i];
    return NULL;
}

const GPtrArray *pw_index_project(const PwIndex *index, const char *project)
{
    return g_hash_table_lookup(index->projects, project);
}

GPtrArray *pw_index_files(const PwIndex *index)
{
    GPtrArray *all = pw_file_array_new();
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    for (unsigned i = 0; i < projects->len; i++)
        pw_file_array_extend(all, pw_index_project(index, projects->pdata[i]));
    return all;
}

GPtrArray *pw_index_files_not_in(const PwIndex *index, const PwIndex *other)
{
    GPtrArray *missing = pw_file_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *files; g_hash_table_iter_next(&iter, &project, &files);) {
        PwFileMerge merge = {.lefts = files, .rights = pw_index_project(other, project)};
        while (pw_file_merge_next(&merge))
            if (merge.left &&
                (!merge.right || g_strcmp0(merge.left->sha256, merge.right->sha256) != 0))
                g_ptr_array_add(missing, pw_file_ref(merge.left));
    }
    pw_file_array_sort(missing);
    return missing;
}

GPtrArray *pw_index_matching(const PwIndex *index, const PwRequirement *requirement)
{
    const GPtrArray *files = pw_index_project(index, requirement->project);
    GPtrArray *matching = pw_file_array_new();
    for (unsigned i = 0; files && i < files->len; i++)
        if (pw_file_matches(files->pdata[i], requirement))
            g_ptr_array_add(matching, pw_file_ref(files->pdata[i]));
    return matching;
}
