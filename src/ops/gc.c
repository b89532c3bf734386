#include "ops/gc.h"

#include "base/clock.h"
#include "db/facts.h"
#include "db/files.h"
#include "db/runs.h"
#include "mirror/commit.h"
#include "mirror/recover.h"

#define SECONDS_A_DAY (24 * 60 * 60)

static bool is_published(const PwMirror *mirror, PwFile *file)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        PwEntry *twin = pw_index_find(record->index, file->name);
        if (twin && g_str_equal(twin->file->sha256, file->sha256))
            return true;
    }
    return false;
}

/* A file that the database never knew was left by a crash. Where the history since the cut-off has
 * a hole, any file may have been in use. */
static bool is_garbage(PwMirror *mirror, PwFile *file, const char *cutoff, bool has_hole)
{
    if (is_published(mirror, file))
        return false;
    PwUse use = pw_db_file_use(mirror->db, file, cutoff);
    if (use == PW_USE_UNKNOWN)
        return !has_hole && pw_clock_parse(file->upload_time) <= pw_clock_parse(cutoff);
    return use == PW_USE_DELETED || (use == PW_USE_EXPIRED && !has_hole);
}

bool pw_gc(PwMirror *mirror, unsigned days, PwFileArray *deleted, GError **error)
{
    if (!pw_recover_strays(mirror, error))
        return false;
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    g_autofree char *cutoff = pw_clock_format(MAX(now - (gint64)days * SECONDS_A_DAY, 0));
    bool has_hole = (days && mirror->was_rebuilt) || pw_db_was_rebuilt_after(mirror->db, cutoff);
    g_autoptr(PwFileArray) files = pw_pool_list(mirror->pool, error);
    if (!files)
        return false;
    PW_FOREACH(PwFile, file, files)
        if (is_garbage(mirror, file, cutoff, has_hole))
            pw_file_array_append(deleted, pw_file_copy(file));
    pw_file_array_sort(deleted);
    /* No page may link to a file when it goes, and the database must not count on it. */
    if (!pw_commit_all(mirror, error))
        return false;
    if (!pw_mirror_writes(mirror))
        return true;
    pw_db_begin(mirror->db);
    for (unsigned i = 0; i < deleted->len; i++)
        pw_db_mark_deleted(mirror->db, deleted->pdata[i]);
    pw_db_prune_facts(mirror->db);
    return pw_db_commit(mirror->db, error) && pw_pool_delete(mirror->pool, deleted, error);
}
