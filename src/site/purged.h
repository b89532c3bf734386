/* ROOT/browse/purged.json, by which purges outlast the loss of the database. It is public, so it
 * has their requirements and not their reasons. */
#pragma once

#include "model/block_list.h"

/* Writes it only if it differs, and removes it if there is no purge. */
bool pw_purged_write(const char *root, const PwBans *bans, GError **error);
/* Appends those of its purges that `bans` lacks. */
void pw_purged_read(const char *root, PwBans *bans);
