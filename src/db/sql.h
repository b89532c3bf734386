/* A SQLite connection that remembers its first failure. After one, every statement does nothing
 * and gives no rows, so a function runs its statements and checks once. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    char *path;
    GHashTable *statements; /* by the address of their text */
    GError *failure;
    bool has_no_tables; /* then every query gives no rows, even one of aggregates */
} PwSql;

/* Always returns a connection; a failure to open is its first. `path` names it in messages. */
PwSql *pw_sql_open(const char *path, const char *filename, int flags);
void pw_sql_close(PwSql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwSql, pw_sql_close)
/* Hands over and forgets the failure, if any, and rolls back the transaction that it broke. */
bool pw_sql_check(PwSql *sql, GError **error);
/* Records SQLite's last error unless `code` is a success. */
bool pw_sql_note(PwSql *sql, int code);

typedef struct {
    PwSql *sql;
    sqlite3_stmt *statement;
} PwRows;

void pw_rows_clear(PwRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwRows, pw_rows_clear)

/* `text` is a literal. `types` has a letter for each parameter: t for text, which may be NULL and
 * must outlive the rows, i for int, l for gint64, d for double, b for GBytes. */
PwRows pw_sql_query(PwSql *sql, const char *text, const char *types, ...);
void pw_sql_run(PwSql *sql, const char *text, const char *types, ...);
/* The first column of the first row; 0 if there is none. */
gint64 pw_sql_number(PwSql *sql, const char *text, const char *types, ...);
void pw_sql_script(PwSql *sql, const char *script);
void pw_sql_use_wal(PwSql *sql);

bool pw_rows_next(PwRows *rows);
/* NULL for NULL. It lasts until the next row. */
const char *pw_rows_text(const PwRows *rows, int column);
char *pw_rows_copy(const PwRows *rows, int column);
gint64 pw_rows_number(const PwRows *rows, int column);
