#include "mirror/findings.h"

#include "base/fs.h"
#include "db/files.h"
#include "db/problems.h"
#include "mirror/damage.h"
#include "mirror/publication.h"
#include "mirror/unknown.h"

/* Sources of open problems. */
#define SOURCE_PAGES "pages"
#define SOURCE_ROOT "root"

#define DATABASE_FAULT_FILE "database-fault"
#define LARGEST_FAULT (64 * 1024)

static bool find_unknown(PwMirror *mirror, GError **error)
{
    g_clear_pointer(&mirror->unknown, pw_problems_unref);
    g_autoptr(PwProblems) found = pw_problems_new();
    if (!pw_unknown_report(mirror->config->root, mirror->pool, mirror->db, mirror->records, found,
                           error))
        return false;
    mirror->unknown = g_steal_pointer(&found);
    return true;
}

bool pw_findings_report_unknown(PwMirror *mirror, GError **error)
{
    if (!find_unknown(mirror, error))
        return false;
    pw_problems_add_all(mirror->problems, mirror->unknown, NULL);
    return true;
}

static PwProblems *reported(const PwMirror *mirror, PwProblemCode code, const char *index)
{
    PwProblems *found = pw_problems_new();
    PW_FOREACH(const PwProblem, problem, mirror->problems)
        if (problem->code == code && g_strcmp0(problem->index, index) == 0)
            pw_problems_add_copy(found, problem, index);
    return found;
}

/* A command that did not need a damaged file does not fail for it, but warns of it. */
static void warn_of_damage(PwMirror *mirror, const PwIndex *index)
{
    g_autoptr(PwProblems) told = reported(mirror, PW_PROBLEM_DAMAGED_FILE, index->name);
    g_autoptr(PwProblems) damage = pw_problems_new();
    if (!told->len)
        pw_damage_report(mirror->pool, index, damage);
    PW_FOREACH(const PwProblem, problem, damage)
        pw_problems_add_copy(mirror->problems, problem, index->name)->severity =
            PW_SEVERITY_WARNING;
}

/* A writer has just made every page right. */
static void record_pages(PwMirror *mirror, const char *index)
{
    g_autoptr(PwProblems) faults = pw_mirror_writes(mirror)
                                       ? pw_problems_new()
                                       : reported(mirror, PW_PROBLEM_DAMAGED_PAGE, index);
    pw_db_replace_open_problems(mirror->db, index, SOURCE_PAGES, faults);
}

bool pw_findings_need_recording(PwMirror *mirror)
{
    g_autoptr(GHashTable) damage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(PwProblems) open = pw_problems_new();
    pw_db_load_damage(mirror->db, damage);
    pw_db_load_open_problems(mirror->db, NULL, SOURCE_ROOT, open);
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        pw_db_load_open_problems(mirror->db, record->index->name, SOURCE_PAGES, open);
    return g_hash_table_size(damage) || open->len || pw_mirror_has_errors(mirror, NULL) ||
           (mirror->unknown && mirror->unknown->len);
}

bool pw_findings_record(PwMirror *mirror, GError **error)
{
    g_autoptr(PwProblems) unknown = pw_problems_new();
    pw_db_load_open_problems(mirror->db, NULL, SOURCE_ROOT, unknown);
    if (unknown->len && !mirror->unknown && !find_unknown(mirror, error))
        return false;
    /* A sync has looked at every file already. */
    if (pw_mirror_writes(mirror) &&
        (!mirror->tree_scan || pw_tree_scan_found_losses(mirror->tree_scan)) &&
        pw_mirror_compares_all(mirror))
        pw_damage_scan(mirror->pool, mirror->records);
    if (pw_mirror_writes(mirror))
        pw_damage_recheck(mirror->pool, mirror->records);
    pw_db_begin(mirror->db);
    pw_db_store_damage(mirror->db, pw_pool_damage(mirror->pool));
    if (mirror->unknown)
        pw_db_replace_open_problems(mirror->db, NULL, SOURCE_ROOT, mirror->unknown);
    PW_FOREACH(const PwIndexRecord, record, mirror->records) {
        record_pages(mirror, record->index->name);
        warn_of_damage(mirror, record->index);
    }
    if (!pw_mirror_writes(mirror))
        pw_publish_record_comparison(mirror);
    return pw_db_commit(mirror->db, error);
}

bool pw_findings_note_database(const PwConfig *config, const GError *damage, GError **error)
{
    g_autofree char *path = pw_mirror_state_path(config, DATABASE_FAULT_FILE);
    return damage ? pw_fs_write(path, damage->message, strlen(damage->message), error)
                  : pw_fs_remove_tree(path, error);
}

bool pw_findings_keeps(const PwProblem *problem)
{
    PwProblemCode code = problem->code;
    return code == PW_PROBLEM_DAMAGED_FILE || code == PW_PROBLEM_OTHER_MIRROR ||
           code == PW_PROBLEM_ROOT_BEHIND || code == PW_PROBLEM_UNKNOWN_FILE ||
           code == PW_PROBLEM_PUBLISH_FAILED || code == PW_PROBLEM_DESTINATION_AHEAD ||
           (code == PW_PROBLEM_PAGE_WITHHELD && problem->subject);
}

void pw_findings_of_index(PwMirror *mirror, const PwIndex *index, PwProblems *problems)
{
    pw_damage_report(mirror->pool, index, problems);
    /* For an index of the config, the caller loads the problems of every source. */
    if (!pw_config_index(mirror->config, index->name))
        pw_db_load_open_problems(mirror->db, index->name, SOURCE_PAGES, problems);
}

void pw_findings_of_mirror(PwMirror *mirror, PwProblems *problems)
{
    g_autofree char *path = pw_mirror_state_path(mirror->config, DATABASE_FAULT_FILE);
    g_autoptr(GBytes) fault = pw_fs_size(path) > 0 ? pw_fs_read(path, LARGEST_FAULT, NULL) : NULL;
    if (fault)
        pw_problems_add(problems, PW_PROBLEM_DAMAGED_DATABASE, NULL, NULL, "%s",
                        (const char *)g_bytes_get_data(fault, NULL))
            ->severity = PW_SEVERITY_ERROR;
    pw_root_report(mirror->root, problems);
    pw_db_load_open_problems(mirror->db, NULL, SOURCE_ROOT, problems);
}
