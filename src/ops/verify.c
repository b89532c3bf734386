#include "ops/verify.h"

#include "base/stop.h"
#include "mirror/backup.h"
#include "mirror/commit.h"
#include "mirror/damage.h"
#include "mirror/findings.h"
#include "mirror/publication.h"
#include "mirror/restore.h"
#include "site/pages.h"

typedef struct {
    PwMirror *mirror;
    PwVerified *verified;
    GHashTable *faults; /* pool path to what is wrong with it */
} Check;

static void report(Check *check, PwProblemCode code, const char *index, const char *project,
                   const char *fault)
{
    bool repair = check->mirror->opening.repair;
    check->verified->faults++;
    pw_problems_add(check->mirror->problems, code, index, project, "%s%s", fault,
                    repair ? "" : "\n`pinwheel verify --repair` repairs it")
        ->severity = repair ? PW_SEVERITY_WARNING : PW_SEVERITY_ERROR;
}

static bool check_database(PwMirror *mirror, GError **error)
{
    g_autoptr(GError) failure = NULL;
    /* A repair has checked it as it opened it. */
    if (mirror->opening.repair || pw_db_verify(mirror->db, &failure))
        return pw_findings_note_database(mirror->config, NULL, error);
    if (pw_error_is(failure, PW_ERROR_CORRUPT))
        pw_findings_note_database(mirror->config, failure, NULL);
    return pw_fail_with(error, g_steal_pointer(&failure));
}

static bool hash_pool(Check *check, GError **error)
{
    g_autoptr(PwFileArray) files = pw_damage_published_files(check->mirror->records);
    g_autoptr(GPtrArray) faults = pw_pool_verify(check->mirror->pool, files);
    for (unsigned i = 0; i < files->len; i++) {
        check->verified->files++;
        check->verified->bytes += files->pdata[i]->size;
        if (faults->pdata[i])
            g_hash_table_insert(check->faults, pw_file_pool_path(files->pdata[i]),
                                g_strdup(faults->pdata[i]));
    }
    return pw_stop_check(error);
}

/* Returns the index's files that the pool does not have whole. */
static PwEntryArray *check_index(Check *check, const PwIndex *index, unsigned *page_faults)
{
    g_autoptr(PwEntryArray) files = pw_index_entries(index);
    PwEntryArray *damaged = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, files) {
        g_autofree char *path = pw_file_pool_path(entry->file);
        const char *fault = g_hash_table_lookup(check->faults, path);
        if (fault) {
            report(check, PW_PROBLEM_DAMAGED_FILE, index->name, entry->name->project, fault);
            pw_entry_array_add(damaged, entry);
        }
    }
    g_autoptr(GPtrArray) pages = pw_pages_verify(check->mirror->config->root, index);
    PW_FOREACH(const char, fault, pages)
        report(check, PW_PROBLEM_DAMAGED_PAGE, index->name, NULL, fault);
    *page_faults += pages->len;
    return damaged;
}

static bool repair_index(Check *check, PwIndex *next, const PwEntryArray *damaged, GError **error)
{
    PwMirror *mirror = check->mirror;
    if (!damaged->len && !mirror->was_rebuilt)
        return true;
    /* With no file to fetch, the cache is good enough to tell where each came from. */
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, !damaged->len, error);
    return fetcher && (!mirror->was_rebuilt || pw_restore_addresses(fetcher, next, error)) &&
           pw_restore(fetcher, next, damaged, &check->verified->repaired, error);
}

bool pw_verify(PwMirror *mirror, PwVerified *verified, GError **error)
{
    g_autoptr(GHashTable) faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Check check = {mirror, verified, faults};
    bool repair = mirror->opening.repair;
    if (!check_database(mirror, error) || (repair && !pw_backup_adopt(mirror, error)) ||
        !hash_pool(&check, error))
        return false;
    if (mirror->was_rebuilt && !repair)
        report(&check, PW_PROBLEM_REBUILT_DATABASE, NULL, NULL,
               "the database does not match the published tree");
    unsigned page_faults = 0;
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        if (!pw_index_record_is_published(record))
            continue;
        g_autoptr(PwEntryArray) damaged = check_index(&check, record->index, &page_faults);
        PwCommit *commit = pw_commit_propose(mirror, record, PW_PROPOSAL_VERIFY, NULL);
        if (repair && !repair_index(&check, commit->proposal->edited, damaged, error))
            return false;
    }
    if (!pw_commit_all(mirror, error))
        return false;
    verified->repaired += repair ? page_faults : 0;
    /* A repair ends by publishing, which compares as much. */
    if (!repair && !verified->faults && mirror->root->mark)
        pw_publish_compare(mirror);
    /* A database that is out of date would take most of root for unknown. */
    return (mirror->was_rebuilt && !repair) || pw_findings_report_unknown(mirror, error);
}
