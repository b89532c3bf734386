/* Copies the tree to a destination: wheels, then pages, then deletions. */
#pragma once

#include "base/events.h"
#include "model/config.h"
#include "model/index.h"

typedef struct {
    unsigned sent, deleted;
    gint64 bytes_sent;
    unsigned withheld; /* pages for people that a file of someone else's keeps out */
} PwPublished;

/* `indexes` (PwIndex) are all that the tree shows. With `dry_run`, only counts.
 * An error's message does not name the destination, and holds none of its credentials. */
bool pw_publish(const PwConfig *config, const PwDestination *destination, const GPtrArray *indexes,
                bool dry_run, const PwEvents *events, PwPublished *published, GError **error);
