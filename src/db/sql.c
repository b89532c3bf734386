#include "db/sql.h"

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

PwSql *pw_sql_open(const char *path, const char *filename, int flags)
{
    PwSql *sql = g_new0(PwSql, 1);
    sql->path = g_strdup(path);
    sql->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    pw_sql_note(sql, sqlite3_open_v2(filename, &sql->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
    return sql;
}

void pw_sql_close(PwSql *sql)
{
    g_hash_table_unref(sql->statements);
    sqlite3_close(sql->handle);
    g_clear_error(&sql->failure);
    g_free(sql->path);
    g_free(sql);
}

bool pw_sql_note(PwSql *sql, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (sql->failure)
        return false;
    const char *message = sqlite3_errmsg(sql->handle);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return pw_fail(&sql->failure, PW_ERROR_CORRUPT,
                       "%s: %s\n`pinwheel verify --repair` rebuilds it from the published tree",
                       sql->path, message);
    int cause = code == SQLITE_CANTOPEN ? sqlite3_system_errno(sql->handle) : 0;
    return pw_fail(&sql->failure, PW_ERROR_FAILED, "%s: %s%s%s", sql->path, message,
                   cause ? ": " : "", cause ? g_strerror(cause) : "");
}

bool pw_sql_check(PwSql *sql, GError **error)
{
    if (!sql->failure)
        return true;
    if (sql->handle && !sqlite3_get_autocommit(sql->handle))
        sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
    return pw_fail_with(error, g_steal_pointer(&sql->failure));
}

static int bind(sqlite3_stmt *statement, int position, char type, va_list *args)
{
    switch (type) {
    case 't':
        return sqlite3_bind_text(statement, position, va_arg(*args, const char *), -1,
                                 SQLITE_STATIC);
    case 'i':
        return sqlite3_bind_int(statement, position, va_arg(*args, int));
    case 'l':
        return sqlite3_bind_int64(statement, position, va_arg(*args, gint64));
    case 'd':
        return sqlite3_bind_double(statement, position, va_arg(*args, double));
    default: {
        GBytes *bytes = va_arg(*args, GBytes *);
        gsize size = 0;
        const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
        return sqlite3_bind_blob64(statement, position, data, size, SQLITE_STATIC);
    }
    }
}

static PwRows start(PwSql *sql, const char *text, const char *types, va_list *args)
{
    sqlite3_stmt *statement = g_hash_table_lookup(sql->statements, text);
    if (!statement && !sql->failure &&
        pw_sql_note(sql, sqlite3_prepare_v2(sql->handle, text, -1, &statement, NULL)))
        g_hash_table_insert(sql->statements, (void *)text, statement);
    for (int i = 0; types[i] && !sql->failure; i++)
        pw_sql_note(sql, bind(statement, i + 1, types[i], args));
    return (PwRows){sql, statement};
}

static PwRows start_query(PwSql *sql, const char *text, const char *types, va_list *args)
{
    return sql->has_no_tables ? (PwRows){sql, NULL} : start(sql, text, types, args);
}

PwRows pw_sql_query(PwSql *sql, const char *text, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    PwRows rows = start_query(sql, text, types, &args);
    va_end(args);
    return rows;
}

void pw_sql_run(PwSql *sql, const char *text, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    g_auto(PwRows) rows = start(sql, text, types, &args);
    va_end(args);
    pw_rows_next(&rows);
}

gint64 pw_sql_number(PwSql *sql, const char *text, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    g_auto(PwRows) rows = start_query(sql, text, types, &args);
    va_end(args);
    return pw_rows_next(&rows) ? pw_rows_number(&rows, 0) : 0;
}

void pw_sql_script(PwSql *sql, const char *script)
{
    if (!sql->failure)
        pw_sql_note(sql, sqlite3_exec(sql->handle, script, NULL, NULL, NULL));
}

void pw_sql_use_wal(PwSql *sql)
{
    /* A new file has nothing to roll back to, and a journal that a crash left would bar readers. */
    if (!pw_sql_number(sql, "PRAGMA page_count", ""))
        pw_sql_script(sql, "PRAGMA journal_mode = MEMORY");
    /* SQLite refuses by answering with the old mode. */
    g_auto(PwRows) mode = pw_sql_query(sql, "PRAGMA journal_mode = WAL", "");
    if (pw_rows_next(&mode) && g_strcmp0(pw_rows_text(&mode, 0), "wal") != 0)
        pw_fail(&sql->failure, PW_ERROR_FAILED,
                "%s cannot have a write-ahead log there; put `state` on a local disk", sql->path);
    /* The change is committed by the step after the answer. */
    pw_rows_next(&mode);
}

void pw_rows_clear(PwRows *rows)
{
    sqlite3_reset(rows->statement);
}

bool pw_rows_next(PwRows *rows)
{
    if (rows->sql->failure || !rows->statement)
        return false;
    int code = sqlite3_step(rows->statement);
    return pw_sql_note(rows->sql, code) && code == SQLITE_ROW;
}

const char *pw_rows_text(const PwRows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

char *pw_rows_copy(const PwRows *rows, int column)
{
    return g_strdup(pw_rows_text(rows, column));
}

gint64 pw_rows_number(const PwRows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}
