/* Where a publish goes: a folder, or a remote of rclone's. Paths are below its top. */
#pragma once

#include "model/config.h"

#define PW_SIZE_ABSENT (-1)
#define PW_SIZE_NOT_A_FILE (-2) /* something is there, such as a folder or a link */

typedef struct PwDestinationFs PwDestinationFs;
struct PwDestinationFs {
    /* Makes `size` right for these paths, or for all if `paths` is NULL. */
    bool (*look)(PwDestinationFs *fs, const GPtrArray *paths, GError **error);
    /* As it was at the last look, or later. */
    gint64 (*size)(PwDestinationFs *fs, const char *path);
    /* With a NUL after the last byte. */
    GBytes *(*read)(PwDestinationFs *fs, const char *path, GError **error);
    /* Fills `hashes` with path to SHA-256. */
    bool (*hash)(PwDestinationFs *fs, const GPtrArray *paths, GHashTable *hashes, GError **error);
    /* Makes the files readable on this machine, and returns the folder that they are below: the
     * destination's own, or `scratch`. One that is not there is no failure. */
    const char *(*fetch)(PwDestinationFs *fs, const GPtrArray *paths, const char *scratch,
                         GError **error);
    /* Copies from below the folder `from`, in any order. The paths are of one PwPart, and
     * with `keeps_headers` of one PwMedia. */
    bool (*send)(PwDestinationFs *fs, const char *from, const GPtrArray *paths, GError **error);
    bool (*remove)(PwDestinationFs *fs, const GPtrArray *paths, GError **error);
    /* Removes the temporary files of a killed run. */
    bool (*sweep)(PwDestinationFs *fs, GError **error);
    void (*free)(PwDestinationFs *fs);
    bool keeps_headers; /* a bucket does, and we assume so of a remote until we know */
};

static inline void pw_destination_close(PwDestinationFs *fs)
{
    fs->free(fs);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwDestinationFs, pw_destination_close)

/* Neither changes anything. */
PwDestinationFs *pw_destination_open_folder(const char *path, GError **error);
PwDestinationFs *pw_destination_open_remote(const PwConfig *config, const char *to);
