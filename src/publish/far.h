/* The far side of a publish: a folder, or a remote of rclone's. Paths are below its top. */
#pragma once

#include "model/config.h"

#define PW_FAR_ABSENT (-1)
#define PW_FAR_NO_FILE (-2) /* something is there, such as a folder or a link */

typedef struct PwFar PwFar;
struct PwFar {
    /* As it was at the start, or later. */
    gint64 (*size)(PwFar *far, const char *path);
    /* With a NUL after the last byte. */
    GBytes *(*read)(PwFar *far, const char *path, GError **error);
    /* Fills `hashes` with path to SHA-256. */
    bool (*hash)(PwFar *far, const GPtrArray *paths, GHashTable *hashes, GError **error);
    /* Copies from below the folder `from`, in any order. The paths are of one PwPart, and
     * with `keeps_headers` of one PwMedia. */
    bool (*send)(PwFar *far, const char *from, const GPtrArray *paths, GError **error);
    bool (*remove)(PwFar *far, const GPtrArray *paths, GError **error);
    /* Removes the temporary files of a killed run. */
    bool (*sweep)(PwFar *far, GError **error);
    void (*free)(PwFar *far);
    bool keeps_headers; /* a bucket does, and we assume so of a remote until we know */
};

static inline void pw_far_free(PwFar *far)
{
    far->free(far);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFar, pw_far_free)

/* Neither changes anything. */
PwFar *pw_far_folder_open(const char *path, GError **error);
PwFar *pw_far_remote_open(const PwConfig *config, const char *to, GError **error);
