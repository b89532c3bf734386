#include "model/file.h"

#include "model/layout.h"

PwFile *pw_file_copy(PwFile *file)
{
    PwFileFields copy = {.name = pw_filename_ref(file->name),
                         .sha256 = g_strdup(file->sha256),
                         .size = file->size,
                         .url = g_strdup(file->url),
                         .validator = g_strdup(file->validator),
                         .requires_python = g_strdup(file->requires_python),
                         .upload_time = g_strdup(file->upload_time),
                         .metadata_sha256 = g_strdup(file->metadata_sha256),
                         .metadata = file->metadata ? pw_metadata_ref(file->metadata) : NULL};
    return g_memdup2(&copy, sizeof copy);
}

void pw_file_free(PwFile *file)
{
    pw_filename_unref(file->name);
    g_free(file->sha256);
    g_free(file->url);
    g_free(file->validator);
    g_free(file->requires_python);
    g_free(file->upload_time);
    g_free(file->metadata_sha256);
    if (file->metadata)
        pw_metadata_unref(file->metadata);
    g_free((void *)file);
}

static int compare_files(const void *a, const void *b)
{
    return pw_filename_compare((*(PwFile *const *)a)->name, (*(PwFile *const *)b)->name);
}

void pw_file_array_sort(PwFileArray *files)
{
    g_ptr_array_sort(&files->untyped, compare_files);
}

char *pw_file_pool_path(PwFile *file)
{
    const char fan_out[] = {file->sha256[0], file->sha256[1], '\0'};
    return g_strconcat(PW_POOL_FOLDER "/", fan_out, "/", file->sha256, "/", file->name->text, NULL);
}
