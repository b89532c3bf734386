#include "db/files.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "db/internal.h"
#include "db/metadata_rows.h"

enum {
    FILENAME,
    SHA256,
    SIZE,
    REQUIRES_PYTHON,
    UPLOAD_TIME,
    METADATA_SHA256,
    URL,
    VALIDATOR,
    METADATA_ID,
    HEADERS,
    ORIGIN,
    YANKED_UPSTREAM,
    YANKED_HERE,
    PROJECT_STATUS,
};

static PwMetadata *read_metadata(PwDb *db, const PwRows *rows)
{
    return pw_db_parse_metadata(db, pw_rows_number(rows, METADATA_ID), pw_rows_text(rows, HEADERS));
}

static char *column(const PwRows *rows, int number)
{
    return (char *)pw_rows_text(rows, number);
}

PwEntry *pw_db_read_entry(PwDb *db, const PwRows *rows)
{
    const char *filename = pw_rows_text(rows, FILENAME);
    g_autoptr(PwFilename) name = filename ? pw_filename_parse(filename, NULL) : NULL;
    PwFile file = {.name = name,
                   .sha256 = column(rows, SHA256),
                   .size = pw_rows_number(rows, SIZE),
                   .url = column(rows, URL),
                   .validator = column(rows, VALIDATOR),
                   .requires_python = column(rows, REQUIRES_PYTHON),
                   .upload_time = column(rows, UPLOAD_TIME),
                   .metadata_sha256 = column(rows, METADATA_SHA256),
                   .metadata = read_metadata(db, rows)};
    if (!name || !file.metadata || !pw_sha256_is_valid(file.sha256)) {
        pw_db_note_damage(db, PW_UNREADABLE_FILE_RECORD);
        return NULL;
    }
    return pw_entry_new(&(PwEntry){.file = &file,
                                   .origin = pw_origin_from_text(column(rows, ORIGIN)),
                                   .yanked_upstream = column(rows, YANKED_UPSTREAM),
                                   .yanked_here = column(rows, YANKED_HERE),
                                   .project_status = column(rows, PROJECT_STATUS)});
}

gint64 pw_db_write_metadata(PwDb *db, const PwMetadata *metadata)
{
    g_autofree char *digest = pw_sha256(metadata->headers, strlen(metadata->headers));
    gint64 id = pw_sql_number(db->sql, "SELECT id FROM metadata WHERE digest = ?1", "t", digest);
    if (id)
        return id;
    pw_sql_run(db->sql, "INSERT INTO metadata (digest, headers, license) VALUES (?1, ?2, ?3)",
               "ttt", digest, metadata->headers, metadata->license);
    return sqlite3_last_insert_rowid(db->sql->handle);
}

/* What pages show of a file is the same in every index, and stays as it was first published. */
static PwEntry *find_stored(PwDb *db, PwEntry *entry, gint64 *id)
{
    PwFileFields file = *entry->file;
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT id, requires_python, upload_time FROM files WHERE filename = ?1 AND sha256 = ?2",
        "tt", file.name->text, file.sha256);
    if (!pw_rows_next(&rows))
        return NULL;
    *id = pw_rows_number(&rows, 0);
    file.requires_python = column(&rows, 1);
    file.upload_time = column(&rows, 2);
    return pw_entry_with_file(entry, &file);
}

PwEntry *pw_db_write_file(PwDb *db, PwEntry *entry, gint64 *id)
{
    PwFileFields file = *entry->file;
    gint64 metadata = pw_db_write_metadata(db, file.metadata);
    PwEntry *stored = find_stored(db, entry, id);
    if (stored) {
        pw_sql_run(db->sql,
                   "UPDATE files SET deleted_at = NULL, metadata_id = ?2,"
                   " upstream_stamp = iif(?3 IS NULL, upstream_stamp, ?4),"
                   " upstream_url = coalesce(?3, upstream_url) WHERE id = ?1",
                   "lltt", *id, metadata, file.url, file.validator);
        return stored;
    }
    g_autofree char *now = file.upload_time ? NULL : pw_clock_now();
    file.upload_time = now ? now : file.upload_time;
    pw_sql_run(db->sql,
               "INSERT INTO files (filename, sha256, project, version, size, requires_python,"
               " upload_time, metadata_id, metadata_sha256, upstream_url, upstream_stamp)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
               "ttttlttlttt", file.name->text, file.sha256, file.name->project,
               pw_version_text(file.name->version), file.size, file.requires_python,
               file.upload_time, metadata, file.metadata_sha256, file.url, file.validator);
    *id = sqlite3_last_insert_rowid(db->sql->handle);
    return now ? pw_entry_with_file(entry, &file) : pw_entry_ref(entry);
}

bool pw_db_recognize_link(PwDb *db, PwLink *link)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT " PW_FILE_COLUMNS " FROM files f JOIN metadata m ON m.id = f.metadata_id"
        " WHERE f.filename = ?1 AND f.deleted_at IS NULL AND (?5 < 0 OR f.size = ?5)"
        " AND iif(?2 IS NULL, f.upstream_url = ?3 AND f.upstream_stamp = ?4, f.sha256 = ?2)",
        "ttttl", link->name->text, link->sha256, link->url, link->validator, link->size);
    const PwMetadata *metadata = pw_rows_next(&rows) ? read_metadata(db, &rows) : NULL;
    if (!metadata)
        return false;
    if (!link->sha256)
        link->sha256 = pw_rows_copy(&rows, SHA256);
    link->size = pw_rows_number(&rows, SIZE);
    pw_text_set(&link->metadata_sha256, pw_rows_text(&rows, METADATA_SHA256));
    pw_link_set_metadata(link, metadata);
    return true;
}

void pw_db_load_damage(PwDb *db, GHashTable *damage)
{
    g_auto(PwRows) rows = pw_sql_query(db->sql, "SELECT path, fault FROM damaged_files", "");
    while (pw_rows_next(&rows))
        g_hash_table_insert(damage, pw_rows_copy(&rows, 0), pw_rows_copy(&rows, 1));
}

void pw_db_store_damage(PwDb *db, GHashTable *damage)
{
    /* With a condition, SQLite writes nothing if the table is empty. */
    pw_sql_run(db->sql, "DELETE FROM damaged_files WHERE path != ''", "");
    g_autoptr(GPtrArray) paths = pw_text_sorted_keys(damage);
    PW_FOREACH(const char, path, paths)
        pw_sql_run(db->sql, "INSERT INTO damaged_files VALUES (?1, ?2)", "tt", path,
                   (const char *)g_hash_table_lookup(damage, path));
}

bool pw_db_has_files(PwDb *db)
{
    return pw_sql_number(db->sql, "SELECT EXISTS (SELECT 1 FROM files)", "");
}

PwFile *pw_db_read_bare_file(PwDb *db, const PwRows *rows)
{
    g_autoptr(PwFilename) name = pw_filename_parse(pw_rows_text(rows, 0) ?: "", NULL);
    PwFile file = {name, (char *)pw_rows_text(rows, 1), .size = pw_rows_number(rows, 2)};
    if (name && pw_sha256_is_valid(file.sha256))
        return pw_file_copy(&file);
    pw_db_note_damage(db, PW_UNREADABLE_FILE_RECORD);
    return NULL;
}
