/* Files and directories. Modes come from the umask, which main() opens up for reading. */
#pragma once

#include "base/error.h"

/* A descriptor that its scope closes: g_auto(PwFd) fd = pw_fs_open(...). */
typedef int PwFd;
void pw_fd_clear(PwFd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwFd, pw_fd_clear)

/* -1 on failure. */
PwFd pw_fs_open(const char *path, int flags, GError **error);
/* The whole file, with a NUL after its last byte. Past `limit` bytes: PW_ERROR_INVALID. */
GBytes *pw_fs_read(const char *path, size_t limit, GError **error);
/* `path` is only for the message. */
bool pw_fs_write_all(int fd, const void *data, size_t size, const char *path, GError **error);
/* Creates or truncates. Neither atomic nor durable: base/batch.h is both. */
bool pw_fs_write(const char *path, const void *data, size_t size, GError **error);
bool pw_fs_make_dirs(const char *path, GError **error);
/* Whether nothing is there for certain. A path that cannot be looked at may well lead somewhere. */
bool pw_fs_is_absent(const char *path);
/* The size of a regular file, else -1. */
gint64 pw_fs_size(const char *path);
/* The sorted names in a directory; none if it does not exist. */
GPtrArray *pw_fs_list(const char *path, GError **error);
/* `path` if it exists, else its nearest parent that does. */
char *pw_fs_nearest_existing(const char *path);
/* Removes a file or a whole directory. A missing one is no failure. */
bool pw_fs_remove_tree(const char *path, GError **error);
/* Removes `path` and its parents, up to but not including `top`, while they are empty. */
void pw_fs_prune_dirs(const char *path, const char *top);
/* If we are root, the files that we create from now on belong to the owner of `folder`. We keep
 * root's access. Call it before any thread starts. */
bool pw_fs_create_as_owner_of(const char *folder, GError **error);
/* With the symbolic links followed, as far as the path exists. */
char *pw_fs_real_path(const char *path);
/* The way from the folder `from` to `to`, such as "../state", between their real paths. */
char *pw_fs_relative_path(const char *from, const char *to);
/* Whether `path` is `folder` or below it, by their texts alone. */
bool pw_fs_path_is_within(const char *path, const char *folder);
