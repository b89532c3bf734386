/* Why each release is in an index, also where no sync has said so. */
#pragma once

#include "model/status.h"

/* PwReason: those of the last sync, and then what the other releases need of the index, as added,
 * promoted and locked wheels do. Of a project's releases that need the same, only the newest is
 * named. */
GPtrArray *pw_needs_find(const PwIndexStatus *status);
