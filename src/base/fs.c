#include "base/fs.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/securebits.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_DIRECTORIES 16

void pw_fd_clear(PwFd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

PwFd pw_fs_open(const char *path, int flags, GError **error)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        pw_fail_errno(error, "cannot %s %s", (flags & O_ACCMODE) == O_RDONLY ? "read" : "write",
                      path);
    return fd;
}

static bool read_all(int fd, GString *content, size_t limit, const char *path, GError **error)
{
    char buffer[64 * 1024];
    ssize_t size;
    while ((size = read(fd, buffer, sizeof buffer)) > 0) {
        if (content->len + (size_t)size > limit) {
            g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
            return pw_fail(error, PW_ERROR_INVALID, "%s is larger than the limit of %s", path,
                           most);
        }
        g_string_append_len(content, buffer, size);
    }
    return size == 0 || pw_fail_errno(error, "cannot read %s", path);
}

GBytes *pw_fs_read(const char *path, size_t limit, GError **error)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, error);
    g_autoptr(GString) content = g_string_new(NULL);
    if (fd < 0 || !read_all(fd, content, limit, path, error))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&content));
}

bool pw_fs_write_all(int fd, const void *data, size_t size, const char *path, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0)
            return pw_fail_errno(error, "cannot write %s", path);
        done += (size_t)written;
    }
    return true;
}

bool pw_fs_write(const char *path, const void *data, size_t size, GError **error)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);
    return fd >= 0 && pw_fs_write_all(fd, data, size, path, error);
}

bool pw_fs_make_dirs(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           pw_fail_errno(error, "cannot create the directory %s", path);
}

bool pw_fs_is_absent(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

gint64 pw_fs_size(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : -1;
}

GPtrArray *pw_fs_list(const char *path, GError **error)
{
    DIR *directory = opendir(path);
    if (!directory && errno != ENOENT && errno != ENOTDIR) {
        pw_fail_errno(error, "cannot list %s", path);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (!directory)
        return names;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(directory);
    pw_text_sort(names);
    return names;
}

char *pw_fs_nearest_existing(const char *path)
{
    char *nearest = g_strdup(path);
    for (char *slash; nearest[1] && pw_fs_is_absent(nearest) && (slash = strrchr(nearest, '/'));)
        slash[slash == nearest] = '\0';
    return nearest;
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

bool pw_fs_remove_tree(const char *path, GError **error)
{
    return nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0 ||
           errno == ENOENT || pw_fail_errno(error, "cannot remove %s", path);
}

void pw_fs_prune_dirs(const char *path, const char *top)
{
    g_autofree char *directory = g_strdup(path);
    while (strlen(directory) > strlen(top) && rmdir(directory) == 0)
        *strrchr(directory, '/') = '\0';
}

bool pw_fs_create_as_owner_of(const char *folder, GError **error)
{
    g_autofree char *nearest = pw_fs_nearest_existing(folder);
    struct stat info;
    if (geteuid() != 0 || stat(nearest, &info) != 0 || info.st_uid == 0)
        return true;
    if (prctl(PR_SET_SECUREBITS, prctl(PR_GET_SECUREBITS) | SECBIT_NO_SETUID_FIXUP) != 0)
        return pw_fail_errno(error, "run this as the owner of %s; root cannot act for that user",
                             nearest);
    setfsgid(info.st_gid);
    setfsuid(info.st_uid);
    return true;
}

char *pw_fs_real_path(const char *path)
{
    g_autofree char *nearest = pw_fs_nearest_existing(path);
    char real[PATH_MAX];
    g_autofree char *joined =
        g_build_filename(realpath(nearest, real) ? real : nearest, path + strlen(nearest), NULL);
    return g_canonicalize_filename(joined, "/");
}

bool pw_fs_path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder) - g_str_has_suffix(folder, "/");
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

char *pw_fs_relative_path(const char *from, const char *to)
{
    g_autofree char *real_from = pw_fs_real_path(from);
    g_autofree char *real_to = pw_fs_real_path(to);
    g_auto(GStrv) ups = g_strsplit(real_from, "/", -1);
    g_auto(GStrv) downs = g_strsplit(real_to, "/", -1);
    unsigned shared = 0;
    while (ups[shared] && g_strcmp0(ups[shared], downs[shared]) == 0)
        shared++;
    GString *way = g_string_new(NULL);
    for (char **up = ups + shared; *up; up++)
        g_string_append(way, "../");
    g_autofree char *down = g_strjoinv("/", downs + shared);
    return g_string_free(g_string_append(way, down), false);
}
