#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>

PwFd pw_lock_take(const char *path, GError **error)
{
    PwFd fd = pw_fs_open(path, O_RDWR | O_CREAT, error);
    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return fd;
    if (errno == EAGAIN || errno == EACCES)
        pw_fail(error, PW_ERROR_LOCKED, "another run holds the lock %s; try again when it ends",
                path);
    else
        pw_fail_errno(error, "cannot lock %s", path);
    pw_fd_clear(&fd);
    return -1;
}

bool pw_lock_is_held(const char *path)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, NULL);
    struct flock probe = {.l_type = F_RDLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}
