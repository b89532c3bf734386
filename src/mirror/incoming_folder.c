#include "mirror/incoming_folder.h"

#include "base/clock.h"
#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A copy that has written nothing for this long has been given up. */
#define QUIET_SECONDS (15 * 60L)
#define REASON ".reason"
/* A zip ends in a record of this size, which a comment may follow. */
#define END_RECORD 22
#define LONGEST_COMMENT 0xffff

void pw_dropped_file_free(PwDroppedFile *file)
{
    g_free(file->path);
    g_free(file);
}

static bool is_recent(const struct stat *info)
{
    return pw_clock_seconds() - info->st_mtime < QUIET_SECONDS;
}

static bool list_refused(const char *folder, GPtrArray *leftovers, GError **error)
{
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    PW_FOREACH(const char, name, names)
        if (strstr(name, ".whl") && !strstr(name, REASON))
            g_ptr_array_add(leftovers, g_build_filename(PW_REFUSED_FOLDER, name, NULL));
    return names != NULL;
}

PwDroppedFiles *pw_incoming_list(const char *folder, GPtrArray *leftovers, GError **error)
{
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    g_autoptr(PwDroppedFiles) wheels = names ? pw_dropped_files_new() : NULL;
    PW_FOREACH(const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat info;
        if (*name == '.' || g_str_equal(name, "lost+found"))
            continue;
        if (lstat(path, &info) != 0) {
            if (errno == ENOENT)
                continue;
            pw_fail_errno(error, "cannot read %s", path);
            return NULL;
        }
        /* A link is not followed: it could lead to a file that its writer may not read. */
        if (S_ISREG(info.st_mode) && g_str_has_suffix(name, ".whl")) {
            PwDroppedFile file = {path, strrchr(path, '/') + 1, info};
            path = NULL;
            pw_dropped_files_append(wheels, g_memdup2(&file, sizeof file));
        } else if (leftovers && S_ISDIR(info.st_mode) && g_str_equal(name, PW_REFUSED_FOLDER)) {
            if (!list_refused(path, leftovers, error))
                return NULL;
        } else if (leftovers && !(S_ISREG(info.st_mode) && is_recent(&info))) {
            g_ptr_array_add(leftovers, g_strconcat(name, S_ISDIR(info.st_mode) ? "/" : "", NULL));
        }
    }
    return g_steal_pointer(&wheels);
}

bool pw_dropped_file_has_changed(const PwDroppedFile *file)
{
    struct stat now;
    return lstat(file->path, &now) != 0 || now.st_ino != file->seen.st_ino ||
           now.st_size != file->seen.st_size || now.st_mtim.tv_sec != file->seen.st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != file->seen.st_mtim.tv_nsec;
}

/* Some programs set a file's size before they fill it, so zeros count as a beginning too. */
static bool begins_like_zip(int fd)
{
    char head[2] = {0};
    return pread(fd, head, sizeof head, 0) < 0 ||
           ((head[0] == 'P' || !head[0]) && (head[1] == 'K' || !head[1]));
}

static bool ends_like_zip(int fd, off_t file_size)
{
    off_t wanted = MIN(file_size, END_RECORD + LONGEST_COMMENT);
    g_autofree guchar *tail = g_malloc((size_t)wanted);
    ssize_t size = pread(fd, tail, (size_t)wanted, file_size - wanted);
    for (ssize_t at = size - END_RECORD; at >= 0; at--) {
        const guchar *record = tail + at;
        if (memcmp(record, "PK\5\6", 4) == 0 &&
            at + END_RECORD + (record[END_RECORD - 2] | record[END_RECORD - 1] << 8) == size)
            return true;
    }
    return false;
}

bool pw_dropped_file_is_unfinished(const PwDroppedFile *file)
{
    g_auto(PwFd) fd = is_recent(&file->seen) ? pw_fs_open(file->path, O_RDONLY, NULL) : -1;
    return fd >= 0 && begins_like_zip(fd) && !ends_like_zip(fd, file->seen.st_size);
}

bool pw_dropped_file_remove(const PwDroppedFile *file, GError **error)
{
    return pw_dropped_file_has_changed(file) || unlink(file->path) == 0 ||
           pw_fail_errno(error, "cannot remove %s, which is published", file->path);
}

bool pw_dropped_file_set_aside(const PwDroppedFile *file, const char *reason, GError **error)
{
    if (pw_dropped_file_has_changed(file))
        return true;
    g_autofree char *incoming = g_path_get_dirname(file->path);
    g_autofree char *folder = g_build_filename(incoming, PW_REFUSED_FOLDER, NULL);
    if (!pw_fs_make_dirs(folder, error))
        return false;
    /* An earlier wheel of that name may be the only copy of its build. */
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    for (unsigned number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s.%u", folder, file->name, number);
    }
    g_autofree char *reason_path = g_strconcat(path, REASON, NULL);
    return g_file_set_contents(reason_path, reason, -1, error) &&
           (rename(file->path, path) == 0 ||
            pw_fail_errno(error, "cannot move %s to %s", file->path, folder));
}
