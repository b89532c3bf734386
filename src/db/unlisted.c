#include "db/unlisted.h"

#include "base/clock.h"
#include "base/digest.h"
#include "db/internal.h"

#define THIS_FILE " WHERE filename = ?1 AND sha256 = ?2"
#define METADATA ".metadata"

PwUnlisted pw_db_find_unlisted(PwDb *db, const char *filename, const char *sha256)
{
    /* Publishing a file again clears its deleted_at, and so overrules its collection. */
    g_auto(PwRows) rows =
        pw_sql_query(db->sql,
                     "SELECT EXISTS (SELECT 1 FROM collected_files" THIS_FILE ")"
                     "  AND NOT EXISTS (SELECT 1 FROM files" THIS_FILE " AND deleted_at IS NULL),"
                     " EXISTS (SELECT 1 FROM files" THIS_FILE
                     ") OR EXISTS (SELECT 1 FROM found_files" THIS_FILE ")",
                     "tt", filename, sha256);
    /* A failed query must not lead to a deletion. */
    if (!pw_rows_next(&rows))
        return db->sql->failure ? PW_UNLISTED_KEPT : PW_UNLISTED_UNKNOWN;
    if (pw_rows_number(&rows, 0))
        return PW_UNLISTED_COLLECTED;
    return pw_rows_number(&rows, 1) ? PW_UNLISTED_KEPT : PW_UNLISTED_UNKNOWN;
}

PwUnlisted pw_db_find_unlisted_path(PwDb *db, const char *path)
{
    g_autofree char *filename = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *sha256 = g_path_get_basename(folder);
    if (g_str_has_suffix(filename, METADATA))
        filename[strlen(filename) - strlen(METADATA)] = '\0';
    return pw_db_find_unlisted(db, filename, sha256);
}

void pw_db_note_found(PwDb *db, PwFile *file)
{
    pw_sql_run(db->sql, "INSERT OR IGNORE INTO found_files VALUES (?1, ?2, ?3)", "ttl",
               file->name->text, file->sha256, file->size);
}

void pw_db_load_expired(PwDb *db, gint64 run, PwFileArray *expired, PwFileArray *deleted_before)
{
    if (pw_sql_number(db->sql, "SELECT 1 FROM runs WHERE rebuilt AND id > ?1", "l", run))
        return;
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT filename, sha256, size, deleted_at IS NOT NULL FROM files f"
        " WHERE (deleted_at IS NULL OR NOT EXISTS (SELECT 1 FROM collected_files"
        "  WHERE filename = f.filename AND sha256 = f.sha256))"
        " AND NOT EXISTS (SELECT 1 FROM entries e"
        "  LEFT JOIN snapshots s ON s.index_id = e.index_id AND s.number = e.removed"
        "  WHERE e.file_id = f.id AND coalesce(s.run_id > ?1, 1))"
        " UNION ALL SELECT filename, sha256, size, 0 FROM found_files g"
        " WHERE NOT EXISTS (SELECT 1 FROM files WHERE filename = g.filename AND sha256 = g.sha256)",
        "l", run);
    while (pw_rows_next(&rows)) {
        PwFile *file = pw_db_read_bare_file(db, &rows);
        if (file)
            pw_file_array_append(pw_rows_number(&rows, 3) ? deleted_before : expired, file);
    }
}

void pw_db_collect(PwDb *db, PwFile *file)
{
    const char *filename = file->name->text;
    g_autofree char *now = pw_clock_now();
    pw_sql_run(db->sql, "UPDATE files SET deleted_at = coalesce(deleted_at, ?3)" THIS_FILE, "ttt",
               filename, file->sha256, now);
    pw_sql_run(db->sql, "DELETE FROM found_files" THIS_FILE, "tt", filename, file->sha256);
    pw_sql_run(db->sql, "INSERT OR IGNORE INTO collected_files VALUES (?1, ?2)", "tt", filename,
               file->sha256);
}

void pw_db_forget_collected(PwDb *db)
{
    pw_sql_run(db->sql, "DELETE FROM collected_files", "");
}
