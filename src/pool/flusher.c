#include "pool/flusher.h"

#include "base/fs.h"
#include "base/workers.h"

#include <fcntl.h>
#include <unistd.h>

#define FLUSH_STEP ((size_t)32 * 1024 * 1024)

struct PwFlusher {
    PwWorkers *workers; /* its own, since it waits where the others compute */
    PwLane lane;
    size_t unflushed; /* bytes since the last flush began */
    GError *error;
};

typedef struct {
    PwFlusher *flusher;
    char *path;
    int (*call)(int fd);
} Flush;

PwFlusher *pw_flusher_new(void)
{
    PwFlusher *flusher = g_new0(PwFlusher, 1);
    flusher->workers = pw_workers_new(NULL, NULL);
    return flusher;
}

void pw_flusher_free(PwFlusher *flusher)
{
    pw_workers_wait(flusher->workers);
    pw_workers_free(flusher->workers);
    g_clear_error(&flusher->error);
    g_free(flusher);
}

static void run_flush(void *data)
{
    g_autofree Flush *flush = data;
    g_autofree char *path = flush->path;
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, NULL);
    if (fd >= 0 && flush->call(fd) != 0 && !flush->flusher->error)
        pw_fail_errno(&flush->flusher->error, "cannot flush %s to disk", path);
}

static void start(PwFlusher *flusher, const char *path, int (*call)(int fd))
{
    Flush *flush = g_new(Flush, 1);
    *flush = (Flush){flusher, g_strdup(path), call};
    pw_workers_submit(flusher->workers, (PwTask){run_flush, .data = flush, .lane = &flusher->lane});
}

void pw_flusher_note_write(PwFlusher *flusher, const char *path, size_t size)
{
    flusher->unflushed += size;
    if (flusher->unflushed >= FLUSH_STEP && pw_workers_are_idle(flusher->workers)) {
        flusher->unflushed = 0;
        start(flusher, path, fdatasync);
    }
}

void pw_flusher_start_folder(PwFlusher *flusher, const char *folder)
{
    start(flusher, folder, syncfs);
}

bool pw_flusher_wait(PwFlusher *flusher, GError **error)
{
    pw_workers_wait(flusher->workers);
    return !flusher->error || pw_fail_with(error, g_error_copy(flusher->error));
}
