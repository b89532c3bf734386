#include "db/cache.h"

#include "base/embedded.h"
#include "db/sql.h"

#include <unistd.h>

#define BUSY_MILLISECONDS 200

struct PwCache {
    PwSql *sql;
    bool in_transaction;
};

PwCache *pw_cache_open(const char *path)
{
    PwCache *cache = g_new0(PwCache, 1);
    cache->sql = pw_sql_open(path, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sqlite3_busy_timeout(cache->sql->handle, BUSY_MILLISECONDS);
    /* Empty tables are not worth a wait for the disk. */
    pw_sql_script(cache->sql, "PRAGMA synchronous = OFF");
    pw_sql_use_wal(cache->sql);
    pw_sql_script(cache->sql, pw_embedded_text("schema/cache.sql"));
    /* A checkpoint waits for the disk, which downloads keep busy. Closing makes the only one. */
    pw_sql_script(cache->sql, "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0");
    return cache;
}

/* One transaction for many reads and writes is far cheaper than one for each. */
static PwSql *in_transaction(PwCache *cache)
{
    if (!cache->in_transaction)
        pw_sql_script(cache->sql, "BEGIN");
    cache->in_transaction = true;
    return cache->sql;
}

void pw_cache_save(PwCache *cache)
{
    if (cache->in_transaction)
        pw_sql_script(cache->sql, "COMMIT");
    cache->in_transaction = false;
}

void pw_cache_close(PwCache *cache)
{
    pw_cache_save(cache);
    if (pw_error_is(cache->sql->failure, PW_ERROR_CORRUPT))
        unlink(cache->sql->path);
    pw_sql_close(cache->sql);
    g_free(cache);
}

PwPageCopy *pw_cache_load_page(const char *url, void *cache)
{
    g_auto(PwRows) rows = pw_sql_query(in_transaction(cache),
                                       "SELECT final_url, etag, last_modified, content_type, found,"
                                       " body FROM pages WHERE url = ?1",
                                       "t", url);
    if (!pw_rows_next(&rows))
        return NULL;
    const void *body = sqlite3_column_blob(rows.statement, 5);
    size_t size = (size_t)sqlite3_column_bytes(rows.statement, 5);
    PwPageCopy copy = {pw_rows_copy(&rows, 0),
                       pw_rows_copy(&rows, 1),
                       pw_rows_copy(&rows, 2),
                       pw_rows_copy(&rows, 3),
                       pw_rows_number(&rows, 4) > 0 ? g_bytes_new(body, size) : NULL,
                       pw_rows_number(&rows, 4) < 0};
    return g_memdup2(&copy, sizeof copy);
}

void pw_cache_store_page(const char *url, const PwPageCopy *copy, void *cache)
{
    pw_sql_run(in_transaction(cache), "REPLACE INTO pages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
               "tttttib", url, copy->final_url, copy->etag, copy->last_modified, copy->content_type,
               copy->body ? 1 : -copy->is_forbidden, copy->body);
}

static char *identify(const PwLink *link)
{
    const char *lenient = link->may_lack_label ? "may-lack-label" : NULL;
    return link->validator
               ? g_strjoin(" ", link->name->text, link->url, link->validator, lenient, NULL)
               : g_strjoin(" ", link->name->text, link->sha256, lenient, NULL);
}

bool pw_cache_load_metadata(PwCache *cache, PwLink *link)
{
    g_autofree char *identity = identify(link);
    g_auto(PwRows) rows =
        pw_sql_query(in_transaction(cache),
                     "SELECT headers, defect FROM metadata WHERE identity = ?1", "t", identity);
    if (!pw_rows_next(&rows))
        return false;
    const char *headers = pw_rows_text(&rows, 0);
    g_autoptr(PwMetadata) metadata =
        headers ? pw_metadata_parse(headers, strlen(headers), NULL) : NULL;
    if (metadata)
        pw_link_set_metadata(link, metadata);
    else if (pw_rows_text(&rows, 1))
        pw_fail(&link->error, PW_ERROR_INVALID, "%s", pw_rows_text(&rows, 1));
    return link->metadata || link->error;
}

void pw_cache_store_metadata(PwCache *cache, const PwLink *link)
{
    const GError *error = link->error;
    /* Without a digest, upstream could repair the file and we might never know. */
    if (error ? !pw_error_is(error, PW_ERROR_INVALID) || !pw_link_has_digest(link)
              : !link->metadata)
        return;
    g_autofree char *identity = identify(link);
    pw_sql_run(in_transaction(cache), "REPLACE INTO metadata VALUES (?1, ?2, ?3)", "ttt", identity,
               error ? NULL : link->metadata->headers, error ? error->message : NULL);
}

gint64 pw_cache_first_sight(PwCache *cache, const PwLink *link, gint64 now)
{
    const char *digest = link->sha256 ?: pw_link_has_digest(link) ? link->validator : "";
    gint64 seen =
        pw_sql_number(in_transaction(cache),
                      "SELECT seen_at FROM first_sights WHERE filename = ?1 AND digest = ?2", "tt",
                      link->name->text, digest);
    if (!seen)
        pw_sql_run(cache->sql, "INSERT OR IGNORE INTO first_sights VALUES (?1, ?2, ?3)", "ttl",
                   link->name->text, digest, now);
    return seen ? seen : now;
}
