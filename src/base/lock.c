#include "base/lock.h"

#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>

#define MICROSECONDS_BETWEEN_TRIES 20000

static PwFd try_to_take(const char *path, GError **error)
{
    PwFd fd = pw_fs_open(path, O_RDWR | O_CREAT, error);
    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return fd;
    if (errno == EAGAIN || errno == EACCES)
        pw_fail(error, PW_ERROR_LOCKED,
                "another run holds the lock %s; try again when it ends\n"
                "--wait SECONDS says how long to wait for it",
                path);
    else
        pw_fail_errno(error, "cannot lock %s", path);
    pw_fd_clear(&fd);
    return -1;
}

PwFd pw_lock_take(const char *path, unsigned seconds, const PwEvents *events, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
    g_autoptr(GError) failure = NULL;
    PwFd fd = try_to_take(path, &failure);
    if (seconds && pw_error_is(failure, PW_ERROR_LOCKED))
        pw_events_note(events, "another run holds the lock; waiting up to %u s", seconds);
    while (pw_error_is(failure, PW_ERROR_LOCKED) && g_get_monotonic_time() < deadline) {
        g_usleep(MICROSECONDS_BETWEEN_TRIES);
        g_clear_error(&failure);
        fd = pw_stop_check(&failure) ? try_to_take(path, &failure) : -1;
    }
    if (failure)
        pw_fail_with(error, g_steal_pointer(&failure));
    return fd;
}

bool pw_lock_is_held(const char *path)
{
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, NULL);
    struct flock probe = {.l_type = F_RDLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}
