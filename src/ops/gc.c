#include "ops/gc.h"

#include "base/clock.h"
#include "db/files.h"
#include "db/runs.h"
#include "ops/commit.h"
#include "ops/recover.h"

#define SECONDS_A_DAY (24 * 60 * 60)

static bool is_published(const PwMirror *mirror, const PwFile *file)
{
    for (unsigned i = 0; i < mirror->records->len; i++) {
        const PwFile *twin =
            pw_index_find(((PwIndexRecord *)mirror->records->pdata[i])->index, file->name);
        if (twin && g_str_equal(twin->sha256, file->sha256))
            return true;
    }
    return false;
}

/* A file that the database never knew was left by a crash. Where the history since the cut-off has
 * a hole, any file may have been in use. */
static bool is_garbage(PwMirror *mirror, const PwFile *file, const char *cutoff, bool has_hole)
{
    if (is_published(mirror, file))
        return false;
    PwUse use = pw_db_file_use(mirror->db, file, cutoff);
    if (use == PW_USE_UNKNOWN)
        return !has_hole && pw_clock_parse(file->upload_time) <= pw_clock_parse(cutoff);
    return use == PW_USE_DELETED || (use == PW_USE_EXPIRED && !has_hole);
}

bool pw_gc(PwMirror *mirror, unsigned days, GPtrArray *deleted, GError **error)
{
    if (!pw_recover_strays(mirror, error))
        return false;
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    g_autofree char *cutoff = pw_clock_format(MAX(now - (gint64)days * SECONDS_A_DAY, 0));
    bool has_hole = (days && mirror->was_rebuilt) || pw_db_was_rebuilt_after(mirror->db, cutoff);
    g_autoptr(GPtrArray) files = pw_pool_list(mirror->pool, error);
    if (!files)
        return false;
    for (unsigned i = 0; i < files->len; i++)
        if (is_garbage(mirror, files->pdata[i], cutoff, has_hole))
            g_ptr_array_add(deleted, pw_file_ref(files->pdata[i]));
    pw_file_array_sort(deleted);
    /* No page may link to a file when it goes, and the database must not count on it. */
    if (!pw_commit_all(mirror, error))
        return false;
    if (!mirror->run)
        return true;
    pw_db_begin(mirror->db);
    for (unsigned i = 0; i < deleted->len; i++)
        pw_db_mark_deleted(mirror->db, deleted->pdata[i]);
    return pw_db_commit(mirror->db, error) && pw_pool_delete(mirror->pool, deleted, error);
}
