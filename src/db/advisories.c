#include "db/advisories.h"

#include "base/embedded.h"
#include "db/sql.h"

#define COLUMNS "id, project, aliases, summary, versions, ranges, file"
#define COLUMN_COUNT 7
#define FILE_MODE 0644

struct PwAdvisoryCopy {
    PwSql *sql;
    PwDumpFacts facts;
};

void pw_advisory_copy_free(PwAdvisoryCopy *copy)
{
    pw_sql_close(copy->sql);
    g_free(copy->facts.source);
    g_free(copy->facts.validator);
    g_free(copy->facts.etag);
    g_free(copy->facts.last_modified);
    g_free(copy->facts.first_skipped);
    g_free(copy);
}

static bool read_facts(PwAdvisoryCopy *copy)
{
    g_auto(PwRows) rows = pw_sql_query(copy->sql, "SELECT * FROM dump", "");
    if (!pw_rows_next(&rows))
        return false;
    copy->facts = (PwDumpFacts){pw_rows_copy(&rows, 0),
                                pw_rows_copy(&rows, 1),
                                pw_rows_copy(&rows, 2),
                                pw_rows_copy(&rows, 3),
                                pw_rows_number(&rows, 4),
                                (unsigned)pw_rows_number(&rows, 5),
                                (unsigned)pw_rows_number(&rows, 6),
                                pw_rows_copy(&rows, 7)};
    return true;
}

/* Takes `sql`. */
static PwAdvisoryCopy *wrap(PwSql *sql)
{
    PwAdvisoryCopy *copy = g_new0(PwAdvisoryCopy, 1);
    copy->sql = sql;
    if (!read_facts(copy))
        g_clear_pointer(&copy, pw_advisory_copy_free);
    return copy;
}

PwAdvisoryCopy *pw_advisory_copy_open(const char *path)
{
    PwSql *sql = pw_sql_open(path, path, SQLITE_OPEN_READONLY);
    /* One transaction spares each search the locks. The file never changes under the map. */
    pw_sql_script(sql, "PRAGMA mmap_size = 268435456; BEGIN");
    return wrap(sql);
}

PwAdvisoryCopy *pw_advisory_copy_new(const PwDumpFacts *facts, const PwAdvisoryArray *advisories)
{
    PwSql *sql = pw_sql_open("advisories", ":memory:", SQLITE_OPEN_READWRITE);
    pw_sql_script(sql, "BEGIN");
    pw_sql_script(sql, pw_embedded_text("schema/advisories.sql"));
    pw_sql_run(sql, "INSERT INTO dump VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", "ttttliit",
               facts->source, facts->validator, facts->etag, facts->last_modified, facts->modified,
               (int)facts->records, (int)facts->skipped, facts->first_skipped);
    PW_FOREACH(const PwAdvisory, advisory, advisories)
        pw_sql_run(sql, "INSERT INTO advisories (" COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                   "ttttttt", advisory->id, advisory->project, advisory->aliases, advisory->summary,
                   advisory->versions, advisory->ranges, advisory->file);
    pw_sql_script(sql, "COMMIT");
    return wrap(sql);
}

bool pw_advisory_copy_save(PwAdvisoryCopy *copy, const char *path, GError **error)
{
    sqlite3_int64 size = 0;
    char *bytes = (char *)sqlite3_serialize(copy->sql->handle, "main", &size, 0);
    bool is_saved =
        bytes
            ? g_file_set_contents_full(path, bytes, size,
                                       G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                       FILE_MODE, error)
            : pw_fail(error, PW_ERROR_FAILED, "there is no memory for %s", path);
    sqlite3_free(bytes);
    return is_saved;
}

const PwDumpFacts *pw_advisory_copy_facts(const PwAdvisoryCopy *copy)
{
    return &copy->facts;
}

bool pw_advisory_copy_load(PwAdvisoryCopy *copy, const char *project, PwAdvisoryArray *found)
{
    g_auto(PwRows) rows =
        project ? pw_sql_query(copy->sql, "SELECT " COLUMNS " FROM advisories WHERE project = ?1",
                               "t", project)
                : pw_sql_query(copy->sql, "SELECT " COLUMNS " FROM advisories", "");
    while (pw_rows_next(&rows)) {
        char *texts[COLUMN_COUNT];
        for (int i = 0; i < COLUMN_COUNT; i++)
            texts[i] = g_strdup(pw_rows_text(&rows, i) ?: "");
        PwAdvisory advisory = {texts[0], texts[1], texts[2], texts[3],
                               texts[4], texts[5], texts[6]};
        pw_advisory_array_append(found, g_memdup2(&advisory, sizeof advisory));
    }
    return !copy->sql->failure;
}
