/* Alias wheels: metadata only, under an old name, requiring the real project.
 *
 * Users pin these wheels by hash, so the bytes may never change. That is why the zip is written
 * here and not by a library, and why nothing in it depends on the time, the machine or our version.
 */
#pragma once

#include "model/file.h"

/* `extras` are normalised and sorted. The file has its size, hashes and metadata. */
PwFile *pw_alias_new(const char *name, const char *real, const PwVersion *version,
                     const char *const *extras, GError **error);
/* The bytes of a file that pw_alias_new() made, now or in an earlier run. */
GBytes *pw_alias_bytes(const PwFile *alias);
