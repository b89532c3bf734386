#include "base/copy.h"

void *pw_copy_with_strings(const void *fields, size_t size, char *const *const *members)
{
    size_t total = size;
    for (char *const *const *member = members; *member; member++)
        total += **member ? strlen(**member) + 1 : 0;
    char *copy = memcpy(g_malloc(total), fields, size);
    char *next = copy + size;
    for (char *const *const *member = members; *member; member++) {
        if (!**member)
            continue;
        size_t offset = (size_t)((const char *)*member - (const char *)fields);
        memcpy(copy + offset, &next, sizeof next);
        next = g_stpcpy(next, **member) + 1;
    }
    return copy;
}
