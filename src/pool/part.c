#include "pool/part.h"

#include "base/fs.h"
#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define READ_SIZE ((gint64)256 * 1024)
#define CACHE_WINDOW (4 * PW_BLOCK_SIZE)
#define LONGEST_VALIDATOR 4096

static void reset_digests(PwPart *part)
{
    g_clear_pointer(&part->sha256, pw_digest_free);
    g_clear_pointer(&part->other, pw_digest_free);
    part->hashed = 0;
}

void pw_part_clear(PwPart *part)
{
    reset_digests(part);
    g_clear_error(&part->error);
    g_free(part->other_algorithm);
    g_free(part->path);
}

static void hash(PwPart *part, const void *data, size_t size)
{
    if (!part->sha256) {
        part->sha256 = pw_digest_new("sha256");
        part->other = part->other_algorithm ? pw_digest_new(part->other_algorithm) : NULL;
    }
    pw_digest_update(part->sha256, data, size);
    if (part->other)
        pw_digest_update(part->other, data, size);
    part->hashed += (gint64)size;
}

/* Reads back what came out of order or in an earlier run. A signal leaves it undone. */
static bool hash_up_to(PwPart *part, gint64 end, GError **error)
{
    if (part->hashed >= end)
        return true;
    g_auto(PwFd) fd = pw_fs_open(part->path, O_RDONLY, error);
    g_autofree char *buffer = g_malloc(READ_SIZE);
    while (fd >= 0 && part->hashed < end && !pw_stop_requested()) {
        ssize_t size = pread(fd, buffer, (size_t)MIN(READ_SIZE, end - part->hashed), part->hashed);
        if (size <= 0)
            return size < 0 ? pw_fail_errno(error, "cannot read %s", part->path)
                            : pw_fail(error, PW_ERROR_FAILED, "%s has shrunk", part->path);
        hash(part, buffer, (size_t)size);
    }
    return fd >= 0;
}

static char *validator_path(const PwPart *part)
{
    return g_strconcat(part->path, ".validator", NULL);
}

void pw_part_restart(PwPart *part, const char *validator)
{
    reset_digests(part);
    if (part->error)
        return;
    g_autofree char *path = validator_path(part);
    pw_part_forget_validator(part);
    if (unlink(part->path) != 0 && errno != ENOENT)
        pw_fail_errno(&part->error, "cannot remove %s", part->path);
    else if (validator)
        pw_fs_write(path, validator, strlen(validator), &part->error);
    part->has_failed = part->error != NULL;
}

/* The disk starts now, so the flush at the end has little left to wait for. What it has taken
 * leaves the page cache: gigabytes that nobody reads would push out the pages that are served. */
static void write_behind(int fd, gint64 offset, gint64 hashed)
{
    sync_file_range(fd, offset, PW_BLOCK_SIZE, SYNC_FILE_RANGE_WRITE);
    if (offset % CACHE_WINDOW == 0 && hashed > CACHE_WINDOW)
        posix_fadvise(fd, 0, hashed - CACHE_WINDOW, POSIX_FADV_DONTNEED);
}

static bool write_at(const PwPart *part, gint64 offset, const void *data, size_t size,
                     GError **error)
{
    const char *path = part->path;
    g_auto(PwFd) fd = pw_fs_open(path, O_WRONLY | O_CREAT, error);
    if (fd < 0)
        return false;
    if (offset > 0 && lseek(fd, offset, SEEK_SET) < 0)
        return pw_fail_errno(error, "cannot write %s", path);
    if (!pw_fs_write_all(fd, data, size, path, error))
        return false;
    if ((gint64)size == PW_BLOCK_SIZE)
        write_behind(fd, offset, part->hashed);
    return true;
}

void pw_part_write(PwPart *part, gint64 offset, const void *data, size_t size, gint64 whole)
{
    if (!part->error && write_at(part, offset, data, size, &part->error)) {
        if (offset == part->hashed)
            hash(part, data, size);
        hash_up_to(part, whole, &part->error);
    }
    part->has_failed = part->error != NULL;
}

gint64 pw_part_copy(PwPart *part, const char *source, gint64 most)
{
    pw_part_restart(part, NULL);
    g_auto(PwFd) fd = part->error ? -1 : pw_fs_open(source, O_RDONLY | O_NONBLOCK, &part->error);
    g_autofree char *buffer = g_malloc(PW_BLOCK_SIZE);
    gint64 copied = 0;
    for (ssize_t size = 1; size > 0 && !part->error && copied <= most; copied += size) {
        size = read(fd, buffer, PW_BLOCK_SIZE);
        if (size < 0)
            pw_fail_errno(&part->error, "cannot read %s", source);
        else if (pw_stop_check(&part->error))
            pw_part_write(part, copied, buffer, (size_t)size, 0);
    }
    return copied;
}

bool pw_part_finish(PwPart *part, gint64 size, char **sha256, char **other, GError **error)
{
    if (size == 0)
        pw_part_write(part, 0, "", 0, 0);
    bool is_whole = part->error ? pw_fail_with(error, g_steal_pointer(&part->error))
                                : hash_up_to(part, size, error) && pw_stop_check(error);
    if (is_whole) {
        *sha256 = pw_digest_finish(part->sha256);
        *other = part->other ? pw_digest_finish(part->other) : NULL;
    }
    part->has_failed = false;
    reset_digests(part);
    return is_whole;
}

static void add_gap(GArray *gaps, gint64 start, gint64 end)
{
    PwExtent *last = gaps->len > 0 ? &g_array_index(gaps, PwExtent, gaps->len - 1) : NULL;
    if (last && start <= last->end)
        last->end = end;
    else
        g_array_append_val(gaps, ((PwExtent){start, end}));
}

/* The file is its own record: what never came is a hole. The filesystem rounds the data before a
 * hole up to its own blocks, so our block there counts as missing. Where holes are not reported,
 * the digest fails and the download starts again. */
GArray *pw_part_gaps(const PwPart *part, gint64 size)
{
    GArray *gaps = g_array_new(false, false, sizeof(PwExtent));
    g_auto(PwFd) fd = pw_fs_open(part->path, O_RDONLY, NULL);
    gint64 length = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    if (size >= 0 && length > size)
        length = 0;
    for (gint64 at = 0, hole;
         at < length && (hole = lseek(fd, at, SEEK_HOLE)) >= 0 && hole < length;) {
        at = lseek(fd, hole, SEEK_DATA);
        at = at > hole ? at : length;
        add_gap(gaps, MAX(hole - 1, 0) / PW_BLOCK_SIZE * PW_BLOCK_SIZE, at);
    }
    /* The last byte is asked for again, since no server sends an empty range. */
    add_gap(gaps, length == size || size < 0 ? MAX(length - 1, 0) : length, size);
    return gaps;
}

char *pw_part_validator(const PwPart *part)
{
    g_autofree char *path = validator_path(part);
    g_autoptr(GBytes) text = pw_fs_read(path, LONGEST_VALIDATOR, NULL);
    const char *validator = text ? g_bytes_get_data(text, NULL) : NULL;
    return validator && *validator && !strpbrk(validator, "\r\n") ? g_strdup(validator) : NULL;
}

void pw_part_forget_validator(const PwPart *part)
{
    g_autofree char *path = validator_path(part);
    unlink(path);
}
