#include "model/file.h"

#include "base/copy.h"
#include "model/layout.h"

PwFile *pw_file_copy(PwFile *file)
{
    pw_filename_ref(file->name);
    if (file->metadata)
        pw_metadata_ref(file->metadata);
    return PW_COPY_WITH_STRINGS(file, &file->sha256, &file->url, &file->validator,
                                &file->requires_python, &file->upload_time, &file->metadata_sha256);
}

void pw_file_free(PwFile *file)
{
    pw_filename_unref(file->name);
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
