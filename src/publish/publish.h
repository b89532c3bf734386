/* Copies the tree to a destination: wheels, then pages, then deletions. */
#pragma once

#include "base/events.h"
#include "model/config.h"
#include "model/index.h"

typedef struct {
    unsigned sent, deleted;
    gint64 bytes_sent;
} PwPublished;

/* `indexes` (PwIndex) are all that the tree shows. With `dry_run`, only counts. */
bool pw_publish(const PwConfig *config, const PwDestination *destination, const GPtrArray *indexes,
                bool dry_run, const PwEvents *events, PwPublished *published, GError **error);
