#include "db/purges.h"

#include "base/digest.h"
#include "db/internal.h"

void pw_purge_record_free(PwPurgeRecord *record)
{
    g_free(record->requirement);
    g_free(record->reason);
    g_free(record);
}

void pw_db_note_purge(PwDb *db, gint64 run, const PwPurgeRecord *record)
{
    pw_sql_run(db->sql, "INSERT INTO purge_runs VALUES (?1, ?2, ?3, ?4)", "ltti", run,
               record->requirement, record->reason, record->is_undo);
}

PwPurgeRecord *pw_db_load_purge(PwDb *db, gint64 run)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql, "SELECT requirement, reason, undo FROM purge_runs WHERE run_id = ?1", "l", run);
    if (!pw_rows_next(&rows))
        return NULL;
    PwPurgeRecord record = {pw_rows_copy(&rows, 0), pw_rows_copy(&rows, 1),
                            pw_rows_number(&rows, 2)};
    return g_memdup2(&record, sizeof record);
}

bool pw_db_was_ever_purged(PwDb *db, const char *requirement)
{
    return pw_sql_number(db->sql, "SELECT 1 FROM purge_runs WHERE requirement = ?1", "t",
                         requirement);
}

void pw_db_load_matching_files(PwDb *db, const PwRequirement *requirement, PwFileArray *files)
{
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT filename, sha256, size FROM files WHERE project = ?1"
                                       " UNION ALL SELECT filename, sha256, size FROM found_files",
                                       "t", requirement->project);
    while (pw_rows_next(&rows)) {
        g_autoptr(PwFile) file = pw_db_read_bare_file(db, &rows);
        if (file && pw_filename_matches(file->name, requirement))
            pw_file_array_append(files, g_steal_pointer(&file));
    }
}

void pw_db_load_holders(PwDb *db, PwFile *file, GHashTable *indexes)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql, "SELECT index_name FROM file_history WHERE filename = ?1 AND sha256 = ?2", "tt",
        file->name->text, file->sha256);
    while (pw_rows_next(&rows))
        g_hash_table_add(indexes, pw_rows_copy(&rows, 0));
}
