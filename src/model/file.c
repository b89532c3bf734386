#include "model/file.h"

#include "model/layout.h"

static const char *const origin_texts[] = {"upstream", "local", "alias"};

PwFile *pw_file_new(const char *filename, GError **error)
{
    PwFilename *name = pw_filename_parse(filename, error);
    if (!name)
        return NULL;
    PwFile *file = g_atomic_rc_box_new0(PwFile);
    file->name = name;
    file->size = -1;
    return file;
}

PwFile *pw_file_copy(const PwFile *file)
{
    PwFile *copy = g_atomic_rc_box_dup(sizeof *file, (PwFile *)file);
    copy->name = pw_filename_ref(file->name);
    copy->url = g_strdup(file->url);
    copy->sha256 = g_strdup(file->sha256);
    copy->stamp = g_strdup(file->stamp);
    copy->requires_python = g_strdup(file->requires_python);
    copy->upload_time = g_strdup(file->upload_time);
    copy->yanked_upstream = g_strdup(file->yanked_upstream);
    copy->yanked_here = g_strdup(file->yanked_here);
    copy->metadata_sha256 = g_strdup(file->metadata_sha256);
    copy->metadata = file->metadata ? pw_metadata_ref(file->metadata) : NULL;
    copy->error = file->error ? g_error_copy(file->error) : NULL;
    return copy;
}

PwFile *pw_file_ref(const PwFile *file)
{
    return g_atomic_rc_box_acquire((PwFile *)file);
}

static void clear_file(void *data)
{
    PwFile *file = data;
    pw_filename_unref(file->name);
    g_free(file->url);
    g_free(file->sha256);
    g_free(file->stamp);
    g_free(file->requires_python);
    g_free(file->upload_time);
    g_free(file->yanked_upstream);
    g_free(file->yanked_here);
    g_free(file->metadata_sha256);
    g_clear_pointer(&file->metadata, pw_metadata_unref);
    g_clear_error(&file->error);
}

void pw_file_unref(PwFile *file)
{
    g_atomic_rc_box_release_full(file, clear_file);
}

GPtrArray *pw_file_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pw_file_unref);
}

void pw_file_array_extend(GPtrArray *files, const GPtrArray *more)
{
    for (unsigned i = 0; more && i < more->len; i++)
        g_ptr_array_add(files, pw_file_ref(more->pdata[i]));
}

bool pw_file_matches(const PwFile *file, const PwRequirement *requirement)
{
    return g_str_equal(file->name->project, requirement->project) &&
           pw_specifier_contains(requirement->specifier, file->name->version);
}

bool pw_file_is_wheel(const PwFile *file)
{
    return file->name->tags != NULL;
}

const char *pw_file_yanked(const PwFile *file)
{
    return file->yanked_here ? file->yanked_here : file->yanked_upstream;
}

const char *pw_file_alias_of(const PwFile *file)
{
    if (file->origin != PW_ORIGIN_ALIAS || !file->metadata || !file->metadata->requires->len)
        return NULL;
    return ((const PwRequirement *)file->metadata->requires->pdata[0])->project;
}

void pw_file_set_metadata(PwFile *file, const PwMetadata *metadata)
{
    PwMetadata *kept = pw_metadata_ref(metadata);
    g_clear_pointer(&file->metadata, pw_metadata_unref);
    file->metadata = kept;
    if (!file->requires_python)
        file->requires_python = g_strdup(kept->requires_python);
}

char *pw_file_release_text(const PwFile *file)
{
    return g_strconcat(file->name->project, " ", pw_version_text(file->name->version), NULL);
}

static int compare_releases(const PwFilename *a, const PwFilename *b)
{
    int order = strcmp(a->project, b->project);
    return order ? order : pw_version_compare(a->version, b->version);
}

static int compare_names(const PwFilename *a, const PwFilename *b)
{
    if (a == b)
        return 0;
    int order = compare_releases(a, b);
    return order ? order : strcmp(a->text, b->text);
}

bool pw_file_same_release(const PwFile *a, const PwFile *b)
{
    return compare_releases(a->name, b->name) == 0;
}

int pw_file_compare(const PwFile *a, const PwFile *b)
{
    return compare_names(a->name, b->name);
}

static int compare_slots(const void *a, const void *b)
{
    return pw_file_compare(*(const PwFile *const *)a, *(const PwFile *const *)b);
}

void pw_file_array_sort(GPtrArray *files)
{
    g_ptr_array_sort(files, compare_slots);
}

bool pw_file_array_locate(const GPtrArray *files, const PwFilename *name, unsigned *position)
{
    unsigned end = files ? files->len : 0;
    for (*position = 0; *position < end;) {
        unsigned middle = *position + (end - *position) / 2;
        int order = compare_names(((const PwFile *)files->pdata[middle])->name, name);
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

PwFile *pw_file_array_find(const GPtrArray *files, const PwFilename *name)
{
    unsigned position;
    return pw_file_array_locate(files, name, &position) ? files->pdata[position] : NULL;
}

PwFile *pw_file_array_find_version(const GPtrArray *files, const char *project, const char *version)
{
    for (unsigned i = 0; files && project && i < files->len; i++) {
        PwFile *file = files->pdata[i];
        if (g_str_equal(file->name->project, project) &&
            g_str_equal(pw_version_text(file->name->version), version))
            return file;
    }
    return NULL;
}

unsigned pw_file_array_release_end(const GPtrArray *files, unsigned start)
{
    unsigned end = start + 1;
    while (end < files->len && pw_file_same_release(files->pdata[start], files->pdata[end]))
        end++;
    return end;
}

static PwFile *file_at(const GPtrArray *files, unsigned position)
{
    return files && position < files->len ? files->pdata[position] : NULL;
}

bool pw_file_merge_next(PwFileMerge *merge)
{
    PwFile *left = file_at(merge->lefts, merge->next_left);
    PwFile *right = file_at(merge->rights, merge->next_right);
    int order = !left ? 1 : !right ? -1 : pw_file_compare(left, right);
    merge->left = order <= 0 ? left : NULL;
    merge->right = order >= 0 ? right : NULL;
    merge->next_left += order <= 0;
    merge->next_right += order >= 0;
    return left || right;
}

char *pw_file_pool_path(const PwFile *file)
{
    const char fan_out[] = {file->sha256[0], file->sha256[1], '\0'};
    return g_strconcat(PW_POOL_FOLDER "/", fan_out, "/", file->sha256, "/", file->name->text, NULL);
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
