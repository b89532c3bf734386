/* Opens zip files. PW_ERROR_INVALID means that the file is at fault, not our disk or memory. */
#pragma once

#include "base/error.h"

#include <zip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

/* Takes `source`, which is NULL if there was no memory for it. */
zip_t *pw_zip_open(zip_source_t *source, GError **error);
zip_t *pw_zip_open_file(const char *path, GError **error);
/* Returns false. */
bool pw_zip_fail(GError **error, zip_error_t *cause);
