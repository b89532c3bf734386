#include "ops/recover.h"

#include "base/batch.h"
#include "base/fs.h"
#include "base/text.h"
#include "db/files.h"
#include "db/runs.h"
#include "ops/commit.h"
#include "site/readback.h"

static GPtrArray *known_names(const PwMirror *mirror)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < mirror->config->indexes->len; i++)
        g_ptr_array_add(names,
                        g_strdup(((PwIndexConfig *)mirror->config->indexes->pdata[i])->name));
    for (unsigned i = 0; i < mirror->records->len; i++) {
        const char *name = ((PwIndexRecord *)mirror->records->pdata[i])->index->name;
        if (!pw_config_index(mirror->config, name))
            g_ptr_array_add(names, g_strdup(name));
    }
    pw_text_sort(names);
    return names;
}

/* A file that the pool has lost stays listed, so that it is fetched again. A sync remakes an alias.
 */
static void read_metadata(PwMirror *mirror, PwIndex *index)
{
    g_autoptr(GPtrArray) files = pw_index_files(index);
    for (unsigned i = 0; i < files->len; i++) {
        PwFile *file = files->pdata[i];
        if (pw_db_recognize_file(mirror->db, file) ||
            pw_pool_load_metadata(mirror->pool, file, NULL))
            continue;
        if (file->origin == PW_ORIGIN_ALIAS)
            pw_index_drop(index, file);
        else
            file->metadata = pw_metadata_unknown(file->name->project, file->name->version);
    }
}

static bool report_damage(PwMirror *mirror, const char *index, const GPtrArray *damage,
                          GError **error)
{
    for (unsigned i = 0; i < damage->len; i++) {
        const char *text = damage->pdata[i];
        if (mirror->run && !mirror->opening.repair)
            return pw_fail(error, PW_ERROR_FAILED,
                           "the database does not know all of %s, and %s\n"
                           "`pinwheel verify --repair` rebuilds what can be read",
                           index, text);
        pw_problems_add(mirror->problems, PW_SEVERITY_ERROR, index, "%s", text);
    }
    return true;
}

static bool adopt_if_ahead(PwMirror *mirror, const char *name, GError **error)
{
    const char *root = mirror->config->root;
    PwIndexRecord *record = pw_mirror_record(mirror, name);
    unsigned known = record->index->snapshot;
    /* A reader can see a tree that a sync has just moved on, so it trusts any database. */
    bool may_be_stale = mirror->opening.access != PW_ACCESS_READ;
    if (record->stored && (!may_be_stale || pw_readback_snapshot(root, name) <= known))
        return true;
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PwIndex) found = pw_readback_index(root, name, damage, error);
    if (!found || !report_damage(mirror, name, damage, error))
        return false;
    if (!g_hash_table_size(found->projects) && !found->snapshot)
        return true;
    read_metadata(mirror, found);
    PwCommit *commit = pw_commit_propose(mirror, record);
    pw_index_free(commit->next);
    commit->next = g_steal_pointer(&found);
    mirror->was_rebuilt = true;
    pw_problems_add(mirror->problems, PW_SEVERITY_WARNING, name,
                    "the database was lost or is older than the published %s, %s", name,
                    mirror->run ? "and has been rebuilt from it; the history in between is gone"
                                : "which is read in its place\n"
                                  "`pinwheel verify --repair` rebuilds the database");
    return true;
}

static bool adopt_known(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) names = known_names(mirror);
    for (unsigned i = 0; i < names->len; i++)
        if (!adopt_if_ahead(mirror, names->pdata[i], error))
            return false;
    return true;
}

static bool adopt_strays(PwMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) known = known_names(mirror);
    g_autoptr(GPtrArray) names = pw_readback_find_indexes(mirror->config->root, error);
    for (unsigned i = 0; names && i < names->len; i++)
        if (!g_ptr_array_find_with_equal_func(known, names->pdata[i], g_str_equal, NULL) &&
            !adopt_if_ahead(mirror, names->pdata[i], error))
            return false;
    return names != NULL;
}

static bool commit_adopted(PwMirror *mirror, GError **error)
{
    if (!mirror->commits->len)
        return true;
    if (mirror->run)
        pw_db_note_rebuild(mirror->db, mirror->run);
    bool committed = pw_commit_all(mirror, error);
    /* What was adopted is no change that this command made. */
    g_ptr_array_set_size(mirror->commits, 0);
    return committed;
}

static bool sweep(PwMirror *mirror, GError **error)
{
    g_autofree char *incoming = pw_mirror_state_path(mirror->config, PW_INCOMING);
    return pw_batch_sweep(mirror->config->root, error) &&
           pw_pool_sweep(mirror->pool, false, error) && pw_fs_remove_tree(incoming, error);
}

bool pw_recover(PwMirror *mirror, GError **error)
{
    bool is_new = !mirror->records->len;
    if ((mirror->run && !sweep(mirror, error)) || !adopt_known(mirror, error))
        return false;
    if ((is_new || mirror->was_rebuilt) && !adopt_strays(mirror, error))
        return false;
    return commit_adopted(mirror, error) && (!mirror->run || pw_commit_render(mirror, true, error));
}

bool pw_recover_strays(PwMirror *mirror, GError **error)
{
    return adopt_strays(mirror, error) && commit_adopted(mirror, error);
}
