#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

PwFd pw_lock_take(const char *path, GError **error)
{
    PwFd fd = pw_fs_open(path, O_RDWR | O_CREAT, error);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    if (errno == EWOULDBLOCK)
        pw_fail(error, PW_ERROR_LOCKED, "another run holds the lock %s; try again when it ends",
                path);
    else
        pw_fail_errno(error, "cannot lock %s", path);
    pw_fd_clear(&fd);
    return -1;
}
