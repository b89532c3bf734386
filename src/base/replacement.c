#include "base/replacement.h"

#include "base/fs.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"

struct PwReplacement {
    char *path;
    char *temporary; /* NULL once it is in place */
};

void pw_replacement_free(PwReplacement *replacement)
{
    if (replacement->temporary)
        unlink(replacement->temporary);
    g_free(replacement->temporary);
    g_free(replacement->path);
    g_free(replacement);
}

/* Only root can give a file away. Any member of its group can keep that. */
static bool copy_permissions(int from, int to)
{
    struct stat old;
    if (fstat(from, &old) != 0 ||
        (fchown(to, old.st_uid, old.st_gid) != 0 && fchown(to, (uid_t)-1, old.st_gid) != 0))
        return false;
    g_autofree char *acl = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = fgetxattr(from, ACL, acl, XATTR_SIZE_MAX);
    return fchmod(to, old.st_mode & ALLPERMS) == 0 &&
           (size <= 0 || fsetxattr(to, ACL, acl, (size_t)size, 0) == 0);
}

bool pw_replacements_add(PwReplacements *replacements, const char *path, const GString *content,
                         GError **error)
{
    g_auto(PwFd) old = open(path, O_WRONLY | O_CLOEXEC);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".pinwheel-XXXXXX", NULL);
    g_auto(PwFd) fd = old < 0 ? -1 : g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return pw_fail_errno(error, "cannot replace %s", path);
    PwReplacement replacement = {g_strdup(path), g_steal_pointer(&temporary)};
    pw_replacements_append(replacements, g_memdup2(&replacement, sizeof replacement));
    if (!copy_permissions(old, fd))
        return pw_fail_errno(error, "cannot keep the group and permissions of %s", path);
    return pw_fs_write_all(fd, content->str, content->len, path, error) &&
           (fsync(fd) == 0 || pw_fail_errno(error, "cannot write %s", path));
}

bool pw_replacements_commit(PwReplacements *replacements, GError **error)
{
    PW_FOREACH(PwReplacement, replacement, replacements) {
        if (rename(replacement->temporary, replacement->path) != 0)
            return pw_fail_errno(error, "cannot replace %s", replacement->path);
        g_clear_pointer(&replacement->temporary, g_free);
    }
    return true;
}
