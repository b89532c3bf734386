#include "pool/space.h"

#include "base/fs.h"
#include "base/text.h"
#include "model/layout.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#define UNLIMITED (G_MAXINT64 / 2)

/* A folder that does not exist yet will be on the filesystem of its nearest parent. */
static gint64 free_bytes(const char *path, dev_t *device)
{
    g_autofree char *folder = pw_fs_nearest_existing(path);
    struct stat info = {0};
    stat(folder, &info);
    *device = info.st_dev;
    struct statvfs usage;
    if (statvfs(folder, &usage) != 0 || usage.f_blocks == 0)
        return UNLIMITED;
    return (gint64)MIN((double)usage.f_bavail * (double)usage.f_frsize, (double)UNLIMITED);
}

PwSpace pw_space_measure(const PwConfig *config, gint64 staged)
{
    dev_t state_device, root_device;
    gint64 in_state = free_bytes(config->state, &state_device);
    g_autofree char *pool = g_build_filename(config->root, PW_POOL_FOLDER, NULL);
    gint64 in_root = free_bytes(pool, &root_device);
    return (PwSpace){config, in_state, state_device == root_device ? UNLIMITED : in_root - staged};
}

static bool check(const char *folder, gint64 needed, gint64 left, GError **error)
{
    if (needed <= left)
        return true;
    g_autofree char *needed_text = pw_text_size(needed), *left_text = pw_text_size(left);
    return pw_fail(error, PW_ERROR_FAILED,
                   "not enough free space in %s: it needs %s, and %s is left after the other "
                   "downloads; make room, for example with `pinwheel gc`",
                   folder, needed_text, left_text);
}

bool pw_space_take(PwSpace *space, gint64 size, gint64 present, GError **error)
{
    gint64 rest = MAX(size - present, 0);
    if (!check(space->config->state, rest, space->in_state, error) ||
        !check(space->config->root, size, space->in_root, error))
        return false;
    space->in_state -= rest;
    space->in_root -= size;
    return true;
}

gint64 pw_space_limit(const PwSpace *space)
{
    /* The rest is for the database and the pages. */
    return MAX(MIN(space->in_state, space->in_root), 0) / 10 * 9;
}
