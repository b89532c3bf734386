#include "base/embedded.h"
#include "base/fs.h"
#include "db/internal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define BUSY_MILLISECONDS 30000

/* The script that takes the database to `version`, or NULL past the last. */
static const char *migration(unsigned version)
{
    g_autofree char *prefix = g_strdup_printf("schema/%03u-", version);
    for (const PwEmbedded *file = pw_embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, prefix))
            return file->text;
    return NULL;
}

static unsigned schema_version(PwSql *sql)
{
    return (unsigned)pw_sql_number(sql, "PRAGMA user_version", "");
}

static void migrate(PwSql *sql, unsigned version)
{
    if (!migration(version + 1))
        return;
    pw_sql_script(sql, "BEGIN IMMEDIATE");
    while (migration(version + 1))
        pw_sql_script(sql, migration(++version));
    g_autofree char *commit = g_strdup_printf("PRAGMA user_version = %u; COMMIT", version);
    pw_sql_script(sql, commit);
}

static bool refuse_newer(PwSql *sql, unsigned version, GError **error)
{
    if (!version || migration(version))
        return true;
    sqlite3_db_config(sql->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return pw_fail(error, PW_ERROR_FAILED,
                   "%s is from a newer release of pinwheel (format %u), and is left untouched\n"
                   "upgrade pinwheel to use it",
                   sql->path, version);
}

static void prepare_to_write(PwSql *sql, unsigned version)
{
    /* With its WAL files left in place, a user who may not write can still read the database. */
    int persist = 1;
    sqlite3_file_control(sql->handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
    pw_sql_use_wal(sql);
    pw_sql_script(sql, "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 0;"
                       "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    migrate(sql, version);
}

static PwSql *copy_to_memory(PwSql *sql, unsigned version)
{
    PwSql *copy = pw_sql_open(sql->path, ":memory:", SQLITE_OPEN_READWRITE);
    if (version) {
        sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", sql->handle, "main");
        pw_sql_note(copy, backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR);
        sqlite3_backup_finish(backup);
    }
    pw_sql_close(sql);
    return copy;
}

/* `sqlite3` without -readonly deletes the log files as it ends, and a reader who may not write to
 * the folder cannot create them. With no log, the file alone is the database, so we copy that. A
 * writer creates the log before it changes the file: if there still is none, the copy is whole. */
static PwSql *copy_without_log(const char *path)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!pw_fs_is_absent(log) || access(folder, W_OK) == 0)
        return NULL;
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
    PwSql *sql = pw_sql_open(path, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    unsigned version = schema_version(sql);
    g_autoptr(PwSql) copy = sql->failure ? sql : copy_to_memory(sql, version);
    return pw_fs_is_absent(log) ? g_steal_pointer(&copy) : NULL;
}

static PwSql *open_to_read(const char *path)
{
    if (pw_fs_is_absent(path))
        return pw_sql_open(path, ":memory:", SQLITE_OPEN_READONLY);
    return copy_without_log(path) ?: pw_sql_open(path, path, SQLITE_OPEN_READONLY);
}

/* A reader migrates a copy. Before the first run that writes, there is nothing to migrate. */
static PwSql *prepare_to_read(PwSql *sql, unsigned version)
{
    sql->has_no_tables = version == 0;
    if (version && migration(version + 1)) {
        sql = copy_to_memory(sql, version);
        migrate(sql, version);
    }
    pw_sql_script(sql, "BEGIN");
    return sql;
}

PwDb *pw_db_open(const char *path, bool writable, GError **error)
{
    g_autoptr(PwDb) db = g_new0(PwDb, 1);
    db->metadata = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pw_metadata_unref);
    db->sql = writable ? pw_sql_open(path, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
                       : open_to_read(path);
    sqlite3_busy_timeout(db->sql->handle, BUSY_MILLISECONDS);
    unsigned version = schema_version(db->sql);
    if (!pw_db_check(db, error) || !refuse_newer(db->sql, version, error))
        return NULL;
    if (writable)
        prepare_to_write(db->sql, version);
    else
        db->sql = prepare_to_read(db->sql, version);
    return pw_db_check(db, error) ? g_steal_pointer(&db) : NULL;
}

void pw_db_close(PwDb *db)
{
    pw_sql_close(db->sql);
    g_hash_table_unref(db->metadata);
    g_free(db);
}

bool pw_db_check(PwDb *db, GError **error)
{
    return pw_sql_check(db->sql, error);
}

void pw_db_begin(PwDb *db)
{
    pw_sql_script(db->sql, "BEGIN IMMEDIATE");
}

void pw_db_begin_reading(PwDb *db)
{
    pw_sql_script(db->sql, "SAVEPOINT reading");
}

void pw_db_end_reading(PwDb *db)
{
    pw_sql_script(db->sql, "RELEASE reading");
}

bool pw_db_commit(PwDb *db, GError **error)
{
    pw_sql_script(db->sql, "COMMIT");
    return pw_db_check(db, error);
}

void pw_db_roll_back(PwDb *db)
{
    pw_sql_script(db->sql, "ROLLBACK");
    pw_db_check(db, NULL);
}

void pw_db_note_damage(PwDb *db, const char *what)
{
    if (!db->sql->failure)
        pw_fail(&db->sql->failure, PW_ERROR_CORRUPT,
                "%s is damaged: %s\n`pinwheel verify --repair` rebuilds it from the published tree",
                db->sql->path, what);
}

bool pw_db_verify(PwDb *db, GError **error)
{
    {
        g_auto(PwRows) pages = pw_sql_query(db->sql, "PRAGMA integrity_check(1)", "");
        if (pw_rows_next(&pages) && g_strcmp0(pw_rows_text(&pages, 0), "ok") != 0)
            pw_db_note_damage(db, pw_rows_text(&pages, 0));
        g_auto(PwRows) keys = pw_sql_query(db->sql, "PRAGMA foreign_key_check", "");
        if (pw_rows_next(&keys))
            pw_db_note_damage(db, "a row refers to one that is missing");
    }
    return pw_db_check(db, error);
}

bool pw_db_set_aside(const char *path, GError **error)
{
    /* The log goes first: left beside a new database, it could be replayed into it. */
    const char *suffixes[] = {"-wal", "-shm", ""};
    for (unsigned i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *from = g_strconcat(path, suffixes[i], NULL);
        g_autofree char *to = g_strconcat(path, ".damaged", suffixes[i], NULL);
        if (rename(from, to) != 0 && errno != ENOENT)
            return pw_fail_errno(error, "cannot rename %s", from);
    }
    return true;
}
