#include "db/identity.h"

#include "base/array.h"
#include "base/digest.h"
#include "db/internal.h"

#define LATEST_TOKEN "(SELECT token FROM revisions ORDER BY number DESC LIMIT 1)"

PwIdentity pw_db_load_identity(PwDb *db)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql, "SELECT id, root_revision, took_over FROM identity", "");
    if (!pw_rows_next(&rows))
        return (PwIdentity){0};
    return (PwIdentity){pw_rows_copy(&rows, 0), pw_rows_number(&rows, 1), pw_rows_number(&rows, 2)};
}

void pw_db_store_identity(PwDb *db, const PwIdentity *identity)
{
    pw_sql_run(db->sql, "REPLACE INTO identity SELECT 1, ?1, ?2, ?3 EXCEPT SELECT * FROM identity",
               "tli", identity->id, identity->root_revision, identity->took_over);
}

PwRevision *pw_db_load_revision(PwDb *db)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql, "SELECT number, token FROM revisions ORDER BY number DESC LIMIT ?1",
                     "i", PW_REVISION_HISTORY);
    PwRevision *revision = NULL;
    while (pw_rows_next(&rows)) {
        revision = revision ?: pw_revision_new(pw_rows_number(&rows, 0));
        g_ptr_array_add(revision->tokens, pw_rows_copy(&rows, 1));
    }
    return revision;
}

void pw_db_advance_revision(PwDb *db, gint64 run)
{
    pw_sql_run(db->sql,
               "REPLACE INTO revisions (number, run_id)"
               " SELECT coalesce(max(number), 0) + 1, ?1 FROM revisions",
               "l", run);
}

static bool has_token(PwDb *db, const char *token)
{
    return pw_sql_number(db->sql, "SELECT 1 FROM revisions WHERE token = ?1", "t", token);
}

PwLineage pw_db_compare_revision(PwDb *db, const PwRevision *found)
{
    if (has_token(db, pw_revision_token(found)))
        return PW_LINEAGE_KNOWN;
    g_autoptr(PwRevision) latest = pw_db_load_revision(db);
    if (!latest || g_ptr_array_find_with_equal_func(found->tokens, pw_revision_token(latest),
                                                    g_str_equal, NULL))
        return PW_LINEAGE_AHEAD;
    PW_FOREACH(const char, token, found->tokens)
        if (has_token(db, token))
            return PW_LINEAGE_DIVERGED;
    /* Further apart than a revision remembers, only the numbers can tell. */
    if (found->number < pw_sql_number(db->sql, "SELECT min(number) FROM revisions", ""))
        return PW_LINEAGE_KNOWN;
    return found->number - PW_REVISION_HISTORY >= latest->number ? PW_LINEAGE_AHEAD
                                                                 : PW_LINEAGE_UNRELATED;
}

void pw_db_adopt_revision(PwDb *db, gint64 run, const PwRevision *found, bool is_exact)
{
    gint64 number = found->number;
    PW_FOREACH(const char, token, found->tokens)
        pw_sql_run(db->sql, "INSERT OR IGNORE INTO revisions (token, number) VALUES (?1, ?2)", "tl",
                   token, number--);
    if (is_exact)
        pw_sql_run(db->sql, "DELETE FROM revisions WHERE run_id = ?1", "l", run);
    else
        pw_db_advance_revision(db, run);
}

static char *digest_of(const PwDestination *destination)
{
    return pw_sha256(destination->to, strlen(destination->to));
}

void pw_db_note_published(PwDb *db, const PwDestination *destination)
{
    g_autofree char *to = digest_of(destination);
    pw_sql_run(db->sql,
               "REPLACE INTO publications SELECT ?1, ?2, " LATEST_TOKEN
               " EXCEPT SELECT * FROM publications",
               "tt", destination->name, to);
}

void pw_db_forget_published(PwDb *db, const PwDestination *destination)
{
    pw_sql_run(db->sql, "DELETE FROM publications WHERE name = ?1", "t", destination->name);
}

bool pw_db_is_behind(PwDb *db, const PwDestination *destination)
{
    g_autofree char *to = digest_of(destination);
    return pw_sql_number(db->sql,
                         "SELECT " LATEST_TOKEN " IS NOT NULL AND NOT EXISTS (SELECT 1 FROM"
                         " publications WHERE name = ?1 AND to_sha256 = ?2"
                         " AND revision = " LATEST_TOKEN ")",
                         "tt", destination->name, to);
}
