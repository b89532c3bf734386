#include "ops/gc.h"

#include "base/clock.h"
#include "db/facts.h"
#include "db/grace.h"
#include "db/unlisted.h"
#include "mirror/commit.h"
#include "mirror/damage.h"
#include "mirror/findings.h"

static void add_once(PwFileArray *files, GHashTable *paths, PwFile *file)
{
    if (g_hash_table_add(paths, pw_file_pool_path(file)))
        pw_file_array_append(files, pw_file_copy(file));
}

/* `deleted` gets what this run deletes. `repeated` gets what only needs its decision renewed. */
static bool choose(PwDb *db, const PwPool *pool, unsigned days, bool with_unknown,
                   PwFileArray *deleted, PwFileArray *repeated, GError **error)
{
    g_autoptr(PwFileArray) in_pool = pw_pool_list(pool, error);
    if (!in_pool)
        return false;
    gint64 last_run = days ? pw_db_last_run_before(db, days * PW_SECONDS_A_DAY) : G_MAXINT64;
    g_autoptr(PwFileArray) expired = pw_file_array_new();
    pw_db_load_expired(db, last_run, expired, repeated);
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) renewed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(PwFile, file, expired)
        add_once(deleted, chosen, file);
    PW_FOREACH(PwFile, file, repeated)
        g_hash_table_add(renewed, pw_file_pool_path(file));
    PW_FOREACH(PwFile, file, in_pool) {
        g_autofree char *path = pw_file_pool_path(file);
        PwUnlisted state = pw_db_find_unlisted(db, file->name->text, file->sha256);
        if (state == PW_UNLISTED_COLLECTED || g_hash_table_contains(renewed, path) ||
            (state == PW_UNLISTED_UNKNOWN && with_unknown))
            add_once(deleted, chosen, file);
    }
    pw_file_array_sort(deleted);
    return pw_db_check(db, error);
}

static bool collect(PwDb *db, gint64 run, const PwFileArray *deleted, const PwFileArray *repeated,
                    GError **error)
{
    pw_db_begin(db);
    PW_FOREACH(PwFile, file, deleted)
        pw_db_collect(db, file);
    PW_FOREACH(PwFile, file, repeated)
        pw_db_collect(db, file);
    pw_db_prune_facts(db);
    /* Each destination is behind until it has deleted them too. */
    if (deleted->len)
        pw_db_advance_revision(db, run);
    return pw_db_commit(db, error);
}

bool pw_gc(PwMirror *mirror, unsigned days, PwFileArray *deleted, GError **error)
{
    g_autoptr(PwFileArray) repeated = pw_file_array_new();
    /* No page may link to a file when it goes. */
    if (!pw_commit_all(mirror, error))
        return false;
    if (mirror->was_rebuilt)
        pw_problems_add(mirror->problems, PW_PROBLEM_NOTHING_DELETED, NULL, NULL,
                        "a run that rebuilds the database deletes nothing\n"
                        "check `pinwheel status`, then run gc again");
    else if (!choose(mirror->db, mirror->pool, days, mirror->deletes_unknown, deleted, repeated,
                     error))
        return false;
    if (pw_mirror_writes(mirror) && (!collect(mirror->db, mirror->run, deleted, repeated, error) ||
                                     !pw_pool_delete(mirror->pool, deleted, error)))
        return false;
    pw_damage_recheck(mirror->pool, mirror->records);
    pw_damage_scan(mirror->pool, mirror->records);
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        pw_damage_report(mirror->pool, record->index, mirror->problems);
    /* In these dry runs, the database would know more than it does now. */
    if (!pw_mirror_writes(mirror) && (mirror->was_rebuilt || mirror->deletes_unknown))
        return true;
    return pw_findings_report_unknown(mirror, error);
}
