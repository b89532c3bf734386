#include "pool/flusher.h"

#include "base/fs.h"
#include "base/workers.h"

#include <fcntl.h>
#include <unistd.h>

#define BYTES_PER_FLUSH ((size_t)32 * 1024 * 1024)
#define FILES_PER_FLUSH 1000
/* syncfs waits for other programs' writes too, which a few files are not worth. */
#define FEWEST_FILES 50

struct PwFlusher {
    PwWorkers *workers; /* its own, since it waits where the others compute */
    PwLane lane;
    size_t bytes;   /* since the last flush began */
    unsigned files; /* since the last of the whole filesystem */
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
    flusher->bytes = 0;
    Flush *flush = g_new(Flush, 1);
    *flush = (Flush){flusher, g_strdup(path), call};
    pw_workers_submit(flusher->workers, (PwTask){run_flush, .data = flush, .lane = &flusher->lane});
}

/* A disk keeps what it is given in a cache of its own. The flush of one file empties all of it. */
void pw_flusher_note_write(PwFlusher *flusher, const char *path, size_t size)
{
    flusher->bytes += size;
    if (flusher->bytes >= BYTES_PER_FLUSH && pw_workers_are_idle(flusher->workers))
        start(flusher, path, fdatasync);
}

static void flush_files(PwFlusher *flusher, const char *folder)
{
    flusher->files = 0;
    start(flusher, folder, syncfs);
}

void pw_flusher_note_file(PwFlusher *flusher, const char *folder)
{
    if (++flusher->files >= FILES_PER_FLUSH && pw_workers_are_idle(flusher->workers))
        flush_files(flusher, folder);
}

void pw_flusher_note_end(PwFlusher *flusher, const char *folder)
{
    if (flusher->files >= FEWEST_FILES)
        flush_files(flusher, folder);
}

bool pw_flusher_wait(PwFlusher *flusher, GError **error)
{
    pw_workers_wait(flusher->workers);
    return !flusher->error || pw_fail_with(error, g_error_copy(flusher->error));
}
