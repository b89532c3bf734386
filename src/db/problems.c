#include "db/problems.h"

#include "db/internal.h"

enum {
    INDEX_NAME,
    CODE,
    SEVERITY,
    SUBJECT,
    MESSAGE,
    RELEASE,
    TARGETS,
    SOURCE,
    OTHER_SUBJECTS,
};

#define PROBLEM_COLUMNS "index_name, code, severity, subject, message"
/* A run's problems lack the columns from RELEASE on. */
#define NO_DETAILS ", NULL, NULL, NULL, NULL"

static PwSeverity read_severity(const char *text)
{
    for (PwSeverity severity = PW_SEVERITY_WARNING; severity <= PW_SEVERITY_ALLOWED; severity++)
        if (g_strcmp0(text, pw_severity_text(severity)) == 0)
            return severity;
    return PW_SEVERITY_ERROR;
}

/* Takes `rows`. */
static void read_problems(PwRows rows, PwProblems *problems)
{
    while (pw_rows_next(&rows)) {
        PwProblemCode code = PW_PROBLEM_LEGACY;
        pw_problem_code_parse(pw_rows_text(&rows, CODE), &code, NULL);
        PwProblem *problem =
            pw_problems_add(problems, code, pw_rows_text(&rows, INDEX_NAME),
                            pw_rows_text(&rows, SUBJECT), "%s", pw_rows_text(&rows, MESSAGE));
        problem->severity = read_severity(pw_rows_text(&rows, SEVERITY));
        problem->release = pw_rows_copy(&rows, RELEASE);
        problem->targets = pw_rows_copy(&rows, TARGETS);
        problem->other_subjects = pw_rows_copy(&rows, OTHER_SUBJECTS);
        problem->is_from_gate = g_strcmp0(pw_rows_text(&rows, SOURCE), PW_SOURCE_GATE) == 0;
    }
    pw_rows_clear(&rows);
}

void pw_db_store_run_problems(PwDb *db, gint64 run, const PwProblems *problems)
{
    pw_sql_run(db->sql, "DELETE FROM problems WHERE run_id = ?1", "l", run);
    PW_FOREACH(const PwProblem, problem, problems)
        if (problem->severity != PW_SEVERITY_ALLOWED)
            pw_sql_run(db->sql,
                       "INSERT INTO problems (run_id, " PROBLEM_COLUMNS
                       ") VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                       "lttttt", run, problem->index, pw_problem_code_name(problem->code),
                       pw_severity_text(problem->severity), problem->subject, problem->message);
}

void pw_db_load_run_problems(PwDb *db, gint64 run, PwProblems *problems)
{
    const char *sql =
        "SELECT " PROBLEM_COLUMNS NO_DETAILS " FROM problems p WHERE run_id = ?1"
        " AND NOT EXISTS (SELECT 1 FROM indexes WHERE name = index_name AND last_sync = ?1)"
        " AND NOT EXISTS (SELECT 1 FROM open_problems o"
        "  WHERE o.index_name IS p.index_name AND o.message = p.message)";
    read_problems(pw_sql_query(db->sql, sql, "l", run), problems);
}

void pw_db_load_run_errors(PwDb *db, gint64 run, PwProblems *problems)
{
    const char *sql = "SELECT " PROBLEM_COLUMNS NO_DETAILS " FROM problems"
                      " WHERE run_id = ?1 AND severity = 'error'";
    read_problems(pw_sql_query(db->sql, sql, "l", run), problems);
}

GHashTable *pw_db_load_known_warnings(PwDb *db, const char *command)
{
    GHashTable *known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT index_name, message FROM problems WHERE severity = 'warning' AND run_id ="
        "  (SELECT max(id) FROM runs WHERE command = ?1 AND finished_at IS NOT NULL)"
        " UNION ALL SELECT index_name, message FROM indexes CROSS JOIN problems"
        "  ON run_id = last_sync AND index_name = name WHERE ?1 = 'sync' AND severity = 'warning'",
        "t", command);
    while (pw_rows_next(&rows))
        g_hash_table_add(known, pw_problem_key(pw_rows_text(&rows, 0), pw_rows_text(&rows, 1)));
    return known;
}

void pw_db_load_open_problems(PwDb *db, const char *index, const char *source, PwProblems *problems)
{
    const char *sql = "SELECT " PROBLEM_COLUMNS ", release, targets, source, other_subjects"
                      " FROM open_problems"
                      " WHERE index_name IS ?1 AND coalesce(source = ?2, 1) ORDER BY rowid";
    read_problems(pw_sql_query(db->sql, sql, "tt", index, source), problems);
}

void pw_db_open_problem(PwDb *db, const char *index, const char *source, const PwProblem *problem)
{
    pw_sql_run(db->sql,
               "INSERT INTO open_problems (" PROBLEM_COLUMNS
               ", release, targets, source, other_subjects)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
               "ttttttttt", index, pw_problem_code_name(problem->code),
               pw_severity_text(problem->severity), problem->subject, problem->message,
               problem->release, problem->targets, source, problem->other_subjects);
}

void pw_db_close_problems(PwDb *db, const char *index, const char *source, const char *subject)
{
    pw_sql_run(db->sql,
               "DELETE FROM open_problems WHERE index_name IS ?1 AND coalesce(source = ?2, 1)"
               " AND (?3 IS NULL OR (subject = ?3 AND severity != 'error'))",
               "ttt", index, source, subject);
}

void pw_db_replace_open_problems(PwDb *db, const char *index, const char *source,
                                 const PwProblems *problems)
{
    pw_db_close_problems(db, index, source, NULL);
    PW_FOREACH(const PwProblem, problem, problems)
        pw_db_open_problem(db, index, source, problem);
}

char *pw_db_load_judged_under(PwDb *db, const char *index)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql, "SELECT judged_under FROM indexes WHERE name = ?1", "t", index);
    return pw_rows_next(&rows) ? pw_rows_copy(&rows, 0) : NULL;
}

void pw_db_store_judged_under(PwDb *db, const char *index, const char *digest)
{
    pw_sql_run(db->sql, "UPDATE indexes SET judged_under = ?2 WHERE name = ?1", "tt", index,
               digest);
}
