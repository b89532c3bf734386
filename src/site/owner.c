#include "site/owner.h"

#include "base/fs.h"
#include "base/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The mark ends within this many bytes, whatever the project's name. */
#define HEAD_SIZE 512
/* More than gzip can add to a short text. A long one always shrinks. */
#define GZIP_SLACK 1024

static const char *const mark_openings[] = {
    "<meta name=\"generator\" content=\"",
    "{\"_generator\":\"",
    "/* generator: \"",
};

char *pw_owner_project_mark(const char *project)
{
    return g_strconcat("pinwheel project ", project, NULL);
}

/* Ends with a NUL. On failure errno says why. It never waits, even if the file is a FIFO. */
static GBytes *read_start(const char *path, size_t most)
{
    g_auto(PwFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    g_autofree char *data = g_malloc(most + 1);
    ssize_t size = read(fd, data, most);
    if (size < 0)
        return NULL;
    data[size] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), (size_t)size);
}

static PwOwner owner_of_head(GBytes *head, const char *mark)
{
    if (!head || g_bytes_get_size(head) == 0)
        return PW_OWNER_STRANGER;
    for (unsigned i = 0; i < G_N_ELEMENTS(mark_openings); i++) {
        const char *found = g_strstr_len(g_bytes_get_data(head, NULL), HEAD_SIZE, mark_openings[i]);
        if (!found)
            continue;
        found += strlen(mark_openings[i]);
        if (g_str_has_prefix(found, mark) && found[strlen(mark)] == '"')
            return PW_OWNER_US;
        if (g_str_has_prefix(found, "pinwheel "))
            return PW_OWNER_OTHER;
    }
    return PW_OWNER_STRANGER;
}

PwOwner pw_owner_of(const char *path, const char *mark)
{
    g_autoptr(GBytes) start = read_start(path, HEAD_SIZE + GZIP_SLACK);
    if (!start)
        return errno == ENOENT ? PW_OWNER_NOBODY : PW_OWNER_STRANGER;
    if (!g_str_has_suffix(path, ".gz"))
        return owner_of_head(start, mark);
    g_autoptr(GBytes) head = pw_gunzip(start, HEAD_SIZE);
    return owner_of_head(head, mark);
}

bool pw_owner_file_holds(const char *path, GBytes *text)
{
    size_t size;
    const void *data = g_bytes_get_data(text, &size);
    g_autoptr(GBytes) found = read_start(path, size + GZIP_SLACK);
    if (!found)
        return false;
    return g_str_has_suffix(path, ".gz") ? pw_gzip_holds(found, data, size)
                                         : g_bytes_equal(found, text);
}

bool pw_owner_fail_taken(const char *path, GError **error)
{
    return pw_fail(error, PW_ERROR_FAILED,
                   "%s is the page of another index or project: rename the inner index", path);
}
