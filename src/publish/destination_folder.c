/* Not through rclone, which may write a local file in place, and does not flush it. */
#include "publish/destination.h"

#include "base/array.h"
#include "base/batch.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/stop.h"

#include <sys/stat.h>

/* At most this much copying, and one file, is lost to a kill. */
#define BYTES_PER_COMMIT (64 * 1024 * 1024)
#define LARGEST_READ (1024 * 1024 * 1024)

typedef struct {
    PwDestinationFs fs;
    char *top;
} Folder;

static const char *top_of(const PwDestinationFs *fs)
{
    return ((const Folder *)fs)->top;
}

static bool folder_look(PwDestinationFs *fs G_GNUC_UNUSED, const GPtrArray *paths G_GNUC_UNUSED,
                        GError **error G_GNUC_UNUSED)
{
    return true;
}

static gint64 folder_size(PwDestinationFs *fs, const char *path)
{
    g_autofree char *there = g_build_filename(top_of(fs), path, NULL);
    struct stat info;
    if (lstat(there, &info) != 0)
        return PW_SIZE_ABSENT;
    return S_ISREG(info.st_mode) ? info.st_size : PW_SIZE_NOT_A_FILE;
}

static GBytes *folder_read(PwDestinationFs *fs, const char *path, GError **error)
{
    g_autofree char *there = g_build_filename(top_of(fs), path, NULL);
    return pw_fs_read(there, LARGEST_READ, error);
}

static bool folder_hash(PwDestinationFs *fs, const GPtrArray *paths, GHashTable *hashes,
                        GError **error)
{
    PW_FOREACH(const char, path, paths) {
        g_autofree char *there = g_build_filename(top_of(fs), path, NULL);
        char *sha256 = pw_digest_file("sha256", there, error);
        if (!sha256)
            return false;
        g_hash_table_insert(hashes, g_strdup(path), sha256);
    }
    return true;
}

static const char *folder_fetch(PwDestinationFs *fs, const GPtrArray *paths G_GNUC_UNUSED,
                                const char *scratch G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return top_of(fs);
}

static bool folder_send(PwDestinationFs *fs, const char *from, const GPtrArray *paths,
                        GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(top_of(fs));
    gint64 uncommitted = 0;
    PW_FOREACH(const char, path, paths) {
        g_autofree char *here = g_build_filename(from, path, NULL);
        g_autofree char *there = g_build_filename(top_of(fs), path, NULL);
        if (!pw_stop_check(error) || !pw_batch_copy(batch, here, there, error))
            return false;
        uncommitted += pw_fs_size(here);
        if (uncommitted < BYTES_PER_COMMIT)
            continue;
        if (!pw_batch_commit(batch, error))
            return false;
        uncommitted = 0;
    }
    return pw_batch_commit(batch, error);
}

static bool folder_remove(PwDestinationFs *fs, const GPtrArray *paths, GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(top_of(fs));
    PW_FOREACH(const char, path, paths) {
        g_autofree char *there = g_build_filename(top_of(fs), path, NULL);
        pw_batch_remove(batch, there);
    }
    return pw_batch_commit(batch, error);
}

static bool folder_sweep(PwDestinationFs *fs, GError **error)
{
    return pw_batch_sweep(top_of(fs), error);
}

static void folder_free(PwDestinationFs *fs)
{
    g_free(((Folder *)fs)->top);
    g_free(fs);
}

/* Only the last folder is created: one above it that is missing is a drive that is not mounted. */
static bool check_place(const char *top, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(top);
    bool exists = g_file_test(top, G_FILE_TEST_EXISTS) || g_file_test(top, G_FILE_TEST_IS_SYMLINK);
    const char *nearest = exists ? top : parent;
    return g_file_test(nearest, G_FILE_TEST_IS_DIR) ||
           pw_fail(error, PW_ERROR_FAILED, "there is no folder %s: mount its drive, or create it",
                   nearest);
}

PwDestinationFs *pw_destination_open_folder(const char *path, GError **error)
{
    g_autofree char *top = g_canonicalize_filename(path, "/");
    if (!check_place(top, error))
        return NULL;
    Folder *folder = g_new(Folder, 1);
    folder->fs =
        (PwDestinationFs){folder_look, folder_size,   folder_read,  folder_hash, folder_fetch,
                          folder_send, folder_remove, folder_sweep, folder_free, false};
    folder->top = g_steal_pointer(&top);
    return &folder->fs;
}
