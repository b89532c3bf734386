#include "db/bans.h"

#include "db/internal.h"

static const char *const kind_names[] = {
    [PW_BAN_PURGE] = "purge", [PW_BAN_MALWARE] = "malware", [PW_BAN_QUARANTINE] = "quarantine"};

void pw_db_load_bans(PwDb *db, PwBans *bans)
{
    for (PwBanKind kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        g_auto(PwRows) rows =
            pw_sql_query(db->sql, "SELECT requirement, source, reason FROM bans WHERE kind = ?1",
                         "t", kind_names[kind]);
        while (pw_rows_next(&rows)) {
            PwBan *ban = pw_ban_new(kind, pw_rows_text(&rows, 0) ?: "",
                                    pw_rows_text(&rows, 1) ?: "", pw_rows_text(&rows, 2));
            if (ban)
                pw_bans_append(bans, ban);
            else
                pw_db_note_damage(db, "the record of a block cannot be read");
        }
    }
}

void pw_db_add_ban(PwDb *db, const PwBan *ban)
{
    pw_sql_run(db->sql, "REPLACE INTO bans VALUES (?1, ?2, ?3, ?4)", "tttt", kind_names[ban->kind],
               ban->pin->requirement->text, ban->source, ban->reason);
}

void pw_db_replace_bans(PwDb *db, const PwBans *bans)
{
    pw_sql_run(db->sql, "DELETE FROM bans WHERE true", "");
    PW_FOREACH(const PwBan, ban, bans)
        pw_db_add_ban(db, ban);
}
