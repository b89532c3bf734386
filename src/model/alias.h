/* Alias wheels: metadata only, under an old name, requiring the real project.
 *
 * Users pin these wheels by hash, so the bytes may never change. That is why the zip is written
 * here and not by a library, and why nothing in it depends on the time, the machine or our version.
 */
#pragma once

#include "model/entry.h"

/* `extras` are normalised and sorted. `upload_time` may be NULL. */
PwEntry *pw_alias_new(const char *name, const char *real, const PwVersion *version,
                      const char *const *extras, const char *upload_time, GError **error);
/* The bytes of an entry that pw_alias_new() made, now or in an earlier run. */
GBytes *pw_alias_bytes(PwEntry *alias);
