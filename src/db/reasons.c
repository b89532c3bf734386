#include "db/reasons.h"

#include "db/internal.h"

static PwRows query_reasons(PwDb *db, const char *index)
{
    return pw_sql_query(db->sql,
                        "SELECT project, version, requirement, place, parent_project,"
                        " parent_version FROM reasons WHERE index_id = " PW_INDEX_ID
                        " ORDER BY position",
                        "t", index);
}

static PwReason view_reason(const PwRows *rows)
{
    return (PwReason){(char *)pw_rows_text(rows, 0), (char *)pw_rows_text(rows, 1),
                      (char *)pw_rows_text(rows, 2), (char *)pw_rows_text(rows, 3),
                      (char *)pw_rows_text(rows, 4), (char *)pw_rows_text(rows, 5)};
}

void pw_db_load_reasons(PwDb *db, const char *index, GPtrArray *reasons)
{
    g_auto(PwRows) rows = query_reasons(db, index);
    while (pw_rows_next(&rows)) {
        PwReason reason = view_reason(&rows);
        pw_reasons_add(reasons, &reason);
    }
}

static bool same_reason(PwReason a, const PwReason *b)
{
    return !g_strcmp0(a.project, b->project) && !g_strcmp0(a.version, b->version) &&
           !g_strcmp0(a.requirement, b->requirement) && !g_strcmp0(a.place, b->place) &&
           !g_strcmp0(a.parent_project, b->parent_project) &&
           !g_strcmp0(a.parent_version, b->parent_version);
}

/* Most syncs choose what the last one chose, and then write nothing. */
static unsigned count_unchanged(PwDb *db, const char *index, const GPtrArray *reasons)
{
    g_auto(PwRows) rows = query_reasons(db, index);
    unsigned count = 0;
    while (count < reasons->len && pw_rows_next(&rows) &&
           same_reason(view_reason(&rows), reasons->pdata[count]))
        count++;
    return count;
}

void pw_db_store_reasons(PwDb *db, const char *index, const GPtrArray *reasons)
{
    unsigned unchanged = count_unchanged(db, index, reasons);
    pw_sql_run(db->sql, "DELETE FROM reasons WHERE index_id = " PW_INDEX_ID " AND position >= ?2",
               "ti", index, (int)unchanged);
    for (unsigned i = unchanged; i < reasons->len; i++) {
        const PwReason *reason = reasons->pdata[i];
        pw_sql_run(db->sql,
                   "INSERT INTO reasons VALUES (" PW_INDEX_ID ", ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                   "titttttt", index, (int)i, reason->project, reason->version, reason->requirement,
                   reason->place, reason->parent_project, reason->parent_version);
    }
}

void pw_db_load_renames(PwDb *db, const char *index, GPtrArray *renames)
{
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT requested, resolved, version, reason FROM renames"
                                       " WHERE index_name = ?1 ORDER BY requested, version",
                                       "t", index);
    while (pw_rows_next(&rows))
        pw_renames_add(renames, pw_rows_text(&rows, 0), pw_rows_text(&rows, 1),
                       pw_rows_text(&rows, 2), pw_rows_text(&rows, 3));
}

void pw_db_store_rename(PwDb *db, const char *index, const PwRename *rename)
{
    pw_sql_run(
        db->sql, "INSERT OR IGNORE INTO followed_renames VALUES (" PW_INDEX_ID ", ?2, ?3, ?4, ?5)",
        "ttttt", index, rename->requested, rename->version, rename->resolved, rename->reason);
}
