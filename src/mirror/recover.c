#include "mirror/recover.h"

#include "base/batch.h"
#include "base/fs.h"
#include "base/lock.h"
#include "base/text.h"
#include "db/unlisted.h"
#include "mirror/adopt.h"
#include "mirror/commit.h"
#include "mirror/damage.h"
#include "site/pages.h"
#include "site/readback.h"

static bool is_ahead(const PwRootCheck *root)
{
    return root->state == PW_ROOT_AHEAD || root->state == PW_ROOT_DIVERGED;
}

/* A folder with an index's pages may be a copy that someone made. A real index has a state.json,
 * unless the whole of browse/ is gone; then only a mark can tell the two apart. */
static bool add_found_names(const char *root, bool has_mark, GPtrArray *names, GError **error)
{
    g_autoptr(GPtrArray) found = pw_readback_find_indexes(root, error);
    bool takes_all = !has_mark;
    PW_FOREACH(const char, name, found)
        takes_all &= !pw_readback_has_state(root, name);
    PW_FOREACH(const char, name, found)
        if (takes_all || pw_readback_has_state(root, name))
            g_ptr_array_add(names, g_strdup(name));
    return found != NULL;
}

static char **index_names(const PwMirror *mirror, bool searches, GError **error)
{
    const PwMark *mark = mirror->root->mark;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes)
        g_ptr_array_add(names, g_strdup(config->name));
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        g_ptr_array_add(names, g_strdup(record->index->name));
    PW_FOREACH(const char, name, searches && mark ? mark->indexes : NULL)
        g_ptr_array_add(names, g_strdup(name));
    if (searches && !add_found_names(mirror->config->root, mark, names, error))
        return NULL;
    return pw_text_sorted_set(g_steal_pointer(&names));
}

/* Once root has replaced a lost history, the files that it no longer lists are this mirror's. */
static bool record_found_files(PwMirror *mirror, GError **error)
{
    g_autoptr(PwFileArray) files = pw_pool_list(mirror->pool, error);
    if (!files)
        return false;
    pw_db_begin(mirror->db);
    PW_FOREACH(PwFile, file, files)
        pw_db_note_found(mirror->db, file);
    return pw_db_commit(mirror->db, error);
}

static bool adopt_if_ahead(PwMirror *mirror, PwTree *tree, const char *name, bool compares,
                           GError **error)
{
    const PwRootCheck *root = mirror->root;
    const PwIndexRecord *record = pw_mirror_record(mirror, name);
    if (is_ahead(root) && !pw_readback_has_index(tree->top, name))
        tree->has_damage |=
            g_ptr_array_find_with_equal_func(root->mark->indexes, name, g_str_equal, NULL);
    if (!record->stored || (compares && is_ahead(root)))
        return pw_adopt_index(mirror, tree, name, error);
    if (!compares)
        return true;
    /* A mark is written last, so after a kill the pages can still be ahead of it. */
    unsigned shown = pw_readback_snapshot(tree->top, name);
    bool is_undated = root->state == PW_ROOT_UNMARKED && !shown && !record->retired &&
                      pw_readback_has_index(tree->top, name);
    tree->is_exact &= !is_undated;
    return (!is_undated && shown <= record->index->snapshot) ||
           pw_adopt_index(mirror, tree, name, error);
}

/* Without `compares`, root is read only for the indexes that the database lacks. */
static bool adopt_root(PwMirror *mirror, bool compares, GError **error)
{
    const PwRootCheck *root = mirror->root;
    PwTree tree = {mirror->config->root, mirror->pool, "root",
                   .is_exact = root->state != PW_ROOT_DIVERGED};
    bool searches = (is_ahead(root) || !root->mark) && (compares || !mirror->records->len);
    g_auto(GStrv) names = index_names(mirror, searches, error);
    if (!names)
        return false;
    for (char **name = names; *name; name++)
        if (!adopt_if_ahead(mirror, &tree, *name, compares, error))
            return false;
    if (!mirror->commits->len && !(compares && is_ahead(root)))
        return true;
    /* If pages are lost, a destination at root's revision has more than we do, and must go on
     * counting as ahead. */
    const PwRevision *revision = is_ahead(root) && !tree.has_damage ? root->mark->revision : NULL;
    bool owns_pool = pw_mirror_writes(mirror) && tree.is_exact && !tree.has_damage &&
                     root->state != PW_ROOT_MATCHES;
    return (!owns_pool || record_found_files(mirror, error)) &&
           pw_adopt_commit(mirror, &tree, revision, error);
}

bool pw_recover_from_root(PwMirror *mirror, GError **error)
{
    return mirror->root->explanation || mirror->was_rebuilt || adopt_root(mirror, true, error);
}

static bool sweep(const PwConfig *config, PwPool *pool, GError **error)
{
    g_autofree char *incoming = pw_mirror_state_path(config, PW_INCOMING);
    return pw_batch_sweep(config->root, error) && pw_batch_sweep(config->state, error) &&
           pw_pool_sweep(pool, false, error) && pw_fs_remove_tree(incoming, error);
}

/* An older root can have the pages of an index that has been retired since. */
static bool remove_retired_pages(const char *root, const GPtrArray *records, GError **error)
{
    PW_FOREACH(const PwIndexRecord, record, records)
        if (record->retired && pw_readback_has_state(root, record->index->name) &&
            !pw_pages_remove(root, record->index, error))
            return false;
    return true;
}

static bool check_root(PwMirror *mirror, GError **error)
{
    const PwRootCheck *root = mirror->root;
    if (!root->explanation)
        return true;
    if (root->state == PW_ROOT_FOREIGN)
        return pw_fail(error, PW_ERROR_OTHER_MIRROR, "%s", root->explanation);
    if (!mirror->opening.repair && !g_str_equal(mirror->opening.command, "sync"))
        return pw_fail(error, PW_ERROR_ROOT_BEHIND, "%s", root->explanation);
    pw_problems_add(mirror->problems, PW_PROBLEM_ROOT_BEHIND, NULL, NULL,
                    "%.*s\nthis run refills it, and deletes no file",
                    (int)strcspn(root->explanation, "\n"), root->explanation)
        ->severity = PW_SEVERITY_WARNING;
    mirror->was_refilled = true;
    return true;
}

bool pw_recover(PwMirror *mirror, GError **error)
{
    const PwConfig *config = mirror->config;
    PwRootState state = mirror->root->state;
    if (mirror->opening.access == PW_ACCESS_READ)
        return state == PW_ROOT_FOREIGN || adopt_root(mirror, false, error);
    /* Without the lock, root may differ only because another run has just moved it on. */
    g_autofree char *lock = pw_mirror_state_path(config, "lock");
    if (mirror->opening.access == PW_ACCESS_DRY_RUN && state != PW_ROOT_FOREIGN &&
        pw_lock_is_held(lock))
        return adopt_root(mirror, false, error);
    if (!check_root(mirror, error))
        return false;
    if (!pw_mirror_writes(mirror))
        return adopt_root(mirror, true, error);
    if (!sweep(config, mirror->pool, error) || !adopt_root(mirror, true, error))
        return false;
    if (state != PW_ROOT_MATCHES)
        pw_damage_scan(mirror->pool, mirror->records);
    return (state != PW_ROOT_BEHIND ||
            remove_retired_pages(config->root, mirror->records, error)) &&
           pw_commit_render(mirror, true, error);
}
