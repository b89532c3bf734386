#include "base/embedded.h"

#include <glib.h>

const char *pw_embedded_text(const char *path)
{
    for (const PwEmbedded *file = pw_embedded_files; file->path; file++)
        if (g_str_equal(file->path, path))
            return file->text;
    return NULL;
}
