#include "db/licenses.h"

#include "base/digest.h"
#include "db/internal.h"

static PwFileArray *load_unread(PwDb *db)
{
    PwFileArray *files = pw_file_array_new();
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT filename, sha256, metadata_sha256 FROM files"
                                       " WHERE license_unread AND deleted_at IS NULL",
                                       "");
    while (pw_rows_next(&rows)) {
        g_autoptr(PwFilename) name = pw_filename_parse(pw_rows_text(&rows, 0) ?: "", NULL);
        PwFile file = {name, (char *)pw_rows_text(&rows, 1),
                       .metadata_sha256 = (char *)pw_rows_text(&rows, 2)};
        if (name && file.sha256 && pw_sha256_is_valid(file.sha256))
            pw_file_array_append(files, pw_file_copy(&file));
    }
    return files;
}

void pw_db_fill_licenses(PwDb *db, PwMetadataLoad *load, void *data)
{
    g_autoptr(PwFileArray) files =
        sqlite3_db_readonly(db->sql->handle, "main") ? NULL : load_unread(db);
    if (!files || !files->len)
        return;
    /* A reader's migrated copy is in a transaction already. */
    pw_sql_script(db->sql, "SAVEPOINT licenses");
    PW_FOREACH(PwFile, file, files) {
        g_autoptr(PwMetadata) metadata = load(file, data);
        if (metadata)
            pw_sql_run(db->sql,
                       "UPDATE files SET license_unread = 0, metadata_id = ?3"
                       " WHERE filename = ?1 AND sha256 = ?2",
                       "ttl", file->name->text, file->sha256, pw_db_write_metadata(db, metadata));
    }
    pw_sql_script(db->sql, "DELETE FROM metadata WHERE id NOT IN (SELECT metadata_id FROM files);"
                           "RELEASE licenses");
}
