/* Purges, malware and quarantines. */
#pragma once

#include "db/db.h"
#include "model/block_list.h"

void pw_db_load_bans(PwDb *db, PwBans *bans);
/* Within a transaction. `bans` take the place of all that are stored. */
void pw_db_replace_bans(PwDb *db, const PwBans *bans);
void pw_db_add_ban(PwDb *db, const PwBan *ban);
