#include "base/batch.h"

#include "base/fs.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_SIZE (16 * 1024 * 1024)
/* syncfs is one wait instead of many, but it waits for other programs' writes too. */
#define MOST_SINGLE_FLUSHES 48
/* From here on, a second thread pays for itself. */
#define MANY_STEPS 100

typedef struct {
    char *source; /* NULL for a removal */
    char *path;
    char *original; /* what `source` is a copy of, if the commit is to remove it */
} Step;

struct PwBatch {
    char *top;
    char *scratch;
    bool has_scratch;
    dev_t device;
    char *same_device; /* the last folder that was found to be on it, or NULL */
    GArray *steps;
};

static void clear_step(void *data)
{
    Step *step = data;
    g_free(step->source);
    g_free(step->path);
    g_free(step->original);
}

PwBatch *pw_batch_new(const char *top)
{
    PwBatch *batch = g_new0(PwBatch, 1);
    batch->top = g_strdup(top);
    batch->scratch = g_build_filename(top, PW_BATCH_SCRATCH, NULL);
    batch->steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(batch->steps, clear_step);
    return batch;
}

void pw_batch_free(PwBatch *batch)
{
    if (batch->has_scratch)
        pw_fs_remove_tree(batch->scratch, NULL);
    g_array_unref(batch->steps);
    g_free(batch->same_device);
    g_free(batch->scratch);
    g_free(batch->top);
    g_free(batch);
}

static bool make_scratch(PwBatch *batch, GError **error)
{
    struct stat info;
    if (batch->has_scratch)
        return true;
    if (!pw_fs_make_dirs(batch->scratch, error))
        return false;
    if (stat(batch->scratch, &info) != 0)
        return pw_fail_errno(error, "cannot read %s", batch->scratch);
    batch->device = info.st_dev;
    batch->has_scratch = true;
    return true;
}

static void add_step(PwBatch *batch, const char *source, const char *path, const char *original)
{
    Step step = {g_strdup(source), g_strdup(path), g_strdup(original)};
    g_array_append_val(batch->steps, step);
}

static char *next_temporary(const PwBatch *batch)
{
    return g_strdup_printf("%s/%u", batch->scratch, batch->steps->len);
}

bool pw_batch_write(PwBatch *batch, const char *path, GBytes *bytes, GError **error)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *temporary = next_temporary(batch);
    if (!make_scratch(batch, error) || !pw_fs_write(temporary, data, size, error))
        return pw_fail_prefix(error, "%s", path);
    add_step(batch, temporary, path, NULL);
    return true;
}

/* `path` is where the copy will end up, for the message. */
static bool copy_file(const char *source, const char *copy, const char *path, GError **error)
{
    g_auto(PwFd) from = pw_fs_open(source, O_RDONLY, error);
    g_auto(PwFd) to = from < 0 ? -1 : pw_fs_open(copy, O_WRONLY | O_CREAT | O_TRUNC, error);
    if (to < 0)
        return false;
    ssize_t copied;
    while ((copied = sendfile(to, from, NULL, COPY_SIZE)) > 0)
        if (!pw_stop_check(error))
            return false;
    return copied == 0 || pw_fail_errno(error, "cannot copy %s to %s", source, path);
}

static bool add_copy(PwBatch *batch, const char *source, const char *path, bool move,
                     GError **error)
{
    g_autofree char *temporary = next_temporary(batch);
    if (!make_scratch(batch, error) || !copy_file(source, temporary, path, error))
        return false;
    add_step(batch, temporary, path, move ? source : NULL);
    return true;
}

bool pw_batch_copy(PwBatch *batch, const char *source, const char *path, GError **error)
{
    return add_copy(batch, source, path, false, error);
}

bool pw_batch_link(PwBatch *batch, const char *source, const char *path, GError **error)
{
    g_autofree char *temporary = next_temporary(batch);
    if (!make_scratch(batch, error))
        return false;
    if (linkat(AT_FDCWD, source, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
        return pw_fail_errno(error, "cannot link %s to %s", source, path);
    add_step(batch, temporary, path, NULL);
    return true;
}

bool pw_batch_move(PwBatch *batch, const char *source, const char *path, GError **error)
{
    struct stat info;
    if (!make_scratch(batch, error))
        return false;
    g_autofree char *folder = g_path_get_dirname(source);
    if (g_strcmp0(folder, batch->same_device) != 0) {
        if (stat(source, &info) != 0)
            return pw_fail_errno(error, "cannot read %s", source);
        if (info.st_dev != batch->device)
            return add_copy(batch, source, path, true, error);
        pw_text_set(&batch->same_device, folder);
    }
    add_step(batch, source, path, NULL);
    return true;
}

void pw_batch_remove(PwBatch *batch, const char *path)
{
    add_step(batch, NULL, path, NULL);
}

static bool flush(const char *path, int (*call)(int), GError **error)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, error);
    return fd >= 0 && (call(fd) == 0 || pw_fail_errno(error, "cannot flush %s to disk", path));
}

static bool flush_all(const PwBatch *batch, const GPtrArray *paths, GError **error)
{
    if (paths->len > MOST_SINGLE_FLUSHES)
        return flush(batch->top, syncfs, error);
    for (unsigned i = 0; i < paths->len; i++)
        if (!flush(paths->pdata[i], fsync, error))
            return false;
    return true;
}

static bool flush_sources(const PwBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (unsigned i = 0; i < batch->steps->len; i++)
        if (g_array_index(batch->steps, Step, i).source)
            g_ptr_array_add(sources, g_array_index(batch->steps, Step, i).source);
    return flush_all(batch, sources, error);
}

/* Any directory between a file and the top may be new, so each is flushed. */
static bool flush_directories(const PwBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < batch->steps->len && directories->len <= MOST_SINGLE_FLUSHES; i++) {
        g_autofree char *path = g_strdup(g_array_index(batch->steps, Step, i).path);
        for (char *slash; strlen(path) > strlen(batch->top) && (slash = strrchr(path, '/'));) {
            *slash = '\0';
            if (!g_ptr_array_find_with_equal_func(directories, path, g_str_equal, NULL) &&
                g_file_test(path, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(directories, g_strdup(path));
        }
    }
    return flush_all(batch, directories, error);
}

/* A folder below the top can be a mount of its own, and rename() does not cross mounts. So the
 * file is copied to a temporary name in that folder. A retry reuses one that a kill left. */
static bool copy_across_mounts(const Step *step, const char *directory, GError **error)
{
    g_autofree char *temporary = g_build_filename(directory, PW_BATCH_SCRATCH ".part", NULL);
    if (copy_file(step->source, temporary, step->path, error) && flush(temporary, fsync, error) &&
        (rename(temporary, step->path) == 0 ||
         pw_fail_errno(error, "cannot write %s", step->path))) {
        unlink(step->source);
        return flush(directory, fsync, error);
    }
    unlink(temporary);
    return false;
}

static bool take_step(const PwBatch *batch, const Step *step, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(step->path);
    if (!step->source) {
        if (unlink(step->path) != 0 && errno != ENOENT)
            return pw_fail_errno(error, "cannot remove %s", step->path);
        pw_fs_prune_dirs(directory, batch->top);
        return true;
    }
    bool is_moved = rename(step->source, step->path) == 0;
    if (!is_moved && (errno == ENOENT || errno == ENOTDIR || errno == EXDEV)) {
        if (!pw_fs_make_dirs(directory, error))
            return false;
        is_moved = rename(step->source, step->path) == 0;
    }
    if (!is_moved && errno != EXDEV)
        return pw_fail_errno(error, "cannot write %s", step->path);
    if (!is_moved && !copy_across_mounts(step, directory, error))
        return false;
    if (step->original)
        unlink(step->original);
    return true;
}

/* A directory costs the kernel as much as two renames. A step makes any that is not there yet. */
static void make_directories(void *data)
{
    const GArray *steps = data;
    g_autofree char *previous = NULL;
    PW_FOREACH_VALUE(const Step, step, steps) {
        g_autofree char *directory = g_path_get_dirname(step->path);
        if (g_strcmp0(directory, previous) != 0)
            pw_fs_make_dirs(directory, NULL);
        pw_text_set(&previous, directory);
    }
}

static bool removes_any(const PwBatch *batch)
{
    PW_FOREACH_VALUE(const Step, step, batch->steps)
        if (!step->source)
            return true;
    return false;
}

static bool take_steps(const PwBatch *batch, GError **error)
{
    g_autoptr(PwWorkers) workers = pw_workers_new(NULL, NULL);
    if (batch->steps->len >= MANY_STEPS && !removes_any(batch))
        pw_workers_submit(workers, (PwTask){make_directories, .data = batch->steps});
    PW_FOREACH_VALUE(const Step, step, batch->steps)
        if (!take_step(batch, step, error))
            return false;
    return true;
}

bool pw_batch_commit(PwBatch *batch, GError **error)
{
    if (!flush_sources(batch, error) || !take_steps(batch, error) ||
        !flush_directories(batch, error))
        return false;
    g_array_set_size(batch->steps, 0);
    return true;
}

bool pw_batch_sweep(const char *top, GError **error)
{
    g_autofree char *scratch = g_build_filename(top, PW_BATCH_SCRATCH, NULL);
    return pw_fs_remove_tree(scratch, error);
}
