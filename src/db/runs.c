#include "db/runs.h"

#include "base/clock.h"
#include "db/internal.h"

gint64 pw_db_start_run(PwDb *db, const char *command, const char *user)
{
    g_autofree char *now = pw_clock_now();
    pw_sql_run(db->sql, "INSERT INTO runs (command, user, started_at) VALUES (?1, ?2, ?3)", "ttt",
               command, user, now);
    return sqlite3_last_insert_rowid(db->sql->handle);
}

void pw_db_forget_run(PwDb *db, gint64 run)
{
    pw_sql_run(db->sql,
               "DELETE FROM runs WHERE id = ?1"
               " AND NOT EXISTS (SELECT 1 FROM snapshots WHERE run_id = ?1)",
               "l", run);
}

void pw_db_finish_run(PwDb *db, gint64 run, int exit_code, double seconds)
{
    g_autofree char *now = pw_clock_now();
    pw_sql_run(db->sql,
               "UPDATE runs SET finished_at = ?2, exit_code = ?3, seconds = ?4 WHERE id = ?1",
               "ltid", run, now, exit_code, seconds);
}

void pw_db_note_rebuild(PwDb *db, gint64 run)
{
    pw_sql_run(db->sql, "UPDATE runs SET rebuilt = 1 WHERE id = ?1", "l", run);
}

void pw_db_note_arguments(PwDb *db, gint64 run, const char *arguments)
{
    pw_sql_run(db->sql, "REPLACE INTO run_arguments VALUES (?1, ?2)", "lt", run, arguments);
}

bool pw_db_is_unfinished(PwDb *db, const char *command, const char *arguments)
{
    return pw_sql_number(
        db->sql,
        "SELECT min(id) = last AND NOT total(exit_code IS 0) AND NOT total(rebuilt)"
        " FROM (SELECT max(run_id) AS last FROM snapshots)"
        " JOIN runs ON id >= last JOIN run_arguments ON run_id = id"
        " WHERE command = ?1 AND arguments = ?2",
        "tt", command, arguments);
}

void pw_db_note_sync(PwDb *db, gint64 run, const char *index, bool succeeded)
{
    g_autofree char *now = succeeded ? pw_clock_now() : NULL;
    pw_sql_run(db->sql, "INSERT OR IGNORE INTO indexes (name, retired) VALUES (?1, 1)", "t", index);
    pw_sql_run(db->sql,
               "UPDATE indexes SET last_sync = ?2, last_success = coalesce(?3, last_success)"
               " WHERE name = ?1",
               "tlt", index, run, now);
}

GPtrArray *pw_db_load_runs(PwDb *db, const char *command, const char *index, unsigned limit)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)pw_run_free);
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT id, command, user, started_at, finished_at, coalesce(exit_code, -1), seconds"
        " FROM runs WHERE coalesce(command = ?2, 1)"
        " AND (?1 IS NULL OR id IN (SELECT run_id FROM snapshots WHERE index_id = " PW_INDEX_ID "))"
        " ORDER BY id DESC LIMIT ?3",
        "ttl", index, command, (gint64)limit);
    while (pw_rows_next(&rows)) {
        PwRun run = {.id = pw_rows_number(&rows, 0),
                     .command = pw_rows_copy(&rows, 1),
                     .user = pw_rows_copy(&rows, 2),
                     .started_at = pw_rows_copy(&rows, 3),
                     .finished_at = pw_rows_copy(&rows, 4),
                     .exit_code = (int)pw_rows_number(&rows, 5),
                     .seconds = sqlite3_column_double(rows.statement, 6)};
        g_ptr_array_add(runs, g_memdup2(&run, sizeof run));
    }
    return runs;
}

unsigned pw_db_count_runs_since(PwDb *db, const char *index, const char *time)
{
    return (unsigned)pw_sql_number(
        db->sql,
        "SELECT count(*) FROM runs"
        " WHERE id >= (SELECT min(id) FROM runs WHERE coalesce(finished_at, started_at) >= ?2)"
        " AND (?1 IS NULL OR id IN (SELECT run_id FROM snapshots WHERE index_id = " PW_INDEX_ID
        "))",
        "tt", index, time);
}

unsigned pw_db_snapshot_at(PwDb *db, const char *index, const char *time)
{
    return (unsigned)pw_sql_number(
        db->sql,
        "SELECT max(number) FROM snapshots WHERE created_at <= ?2 AND index_id = " PW_INDEX_ID,
        "tt", index, time);
}

char *pw_db_last_success(PwDb *db, const char *index)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql, "SELECT last_success FROM indexes WHERE name = ?1", "t", index);
    return pw_rows_next(&rows) ? pw_rows_copy(&rows, 0) : NULL;
}

PwSnapshot *pw_db_load_snapshot_record(PwDb *db, const char *index, unsigned number)
{
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT created_at, command, user, run FROM index_snapshots"
                                       " WHERE index_name = ?1 AND snapshot = ?2",
                                       "ti", index, (int)number);
    if (!pw_rows_next(&rows))
        return NULL;
    PwSnapshot snapshot = {.index = g_strdup(index),
                           .number = number,
                           .created_at = pw_rows_copy(&rows, 0),
                           .command = pw_rows_copy(&rows, 1),
                           .user = pw_rows_copy(&rows, 2),
                           .run = pw_rows_number(&rows, 3)};
    return g_memdup2(&snapshot, sizeof snapshot);
}
