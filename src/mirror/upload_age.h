/* Since when upstream has offered each file, for `cooldown`. */
#pragma once

#include "db/cache.h"

/* Sets `available_since` of the project's links: the upload time, or else when this mirror first
 * saw the file, which may be `now`. It does nothing unless an index has a cooldown. */
void pw_upload_age_set(const PwConfig *config, PwCache *cache, const PwProject *project,
                       gint64 now);
