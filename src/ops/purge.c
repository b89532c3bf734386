#include "ops/purge.h"

#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"
#include "db/bans.h"
#include "db/facts.h"
#include "db/identity.h"
#include "db/purges.h"
#include "db/unlisted.h"
#include "mirror/commit.h"
#include "model/layout.h"

#include <unistd.h>

#define MOST_NAMED 10

void pw_purged_clear(PwPurged *purged)
{
    g_free(purged->requirement);
    g_clear_pointer(&purged->deleted, pw_file_array_unref);
    g_clear_pointer(&purged->paths, g_ptr_array_unref);
}

static PwRequirement *parse_argument(const char *text, PwPurged *purged, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, &failure);
    g_autoptr(PwFilename) filename = pw_filename_parse(text, NULL);
    if (requirement && !filename && !requirement->url && !requirement->marker &&
        !*requirement->extras) {
        *purged = (PwPurged){g_strdup(requirement->text), pw_file_array_new(),
                             g_ptr_array_new_with_free_func(g_free)};
        return g_steal_pointer(&requirement);
    }
    pw_fail(error, PW_ERROR_USAGE, "cannot purge '%s': %s\ngive NAME or NAME==VERSION",
            requirement ? requirement->text : text,
            failure && !filename ? failure->message : "a purge is for whole releases");
    return NULL;
}

/* The block is durable first. If we are killed after this, any sync takes the releases out. */
static bool store_purge(PwMirror *mirror, const PwPurgeRecord *purge, GError **error)
{
    if (!pw_mirror_writes(mirror))
        return true;
    pw_db_begin(mirror->db);
    pw_db_replace_bans(mirror->db, mirror->blocked->bans);
    pw_db_note_purge(mirror->db, mirror->run, purge);
    /* Each destination is behind until it has followed. */
    pw_db_advance_revision(mirror->db, mirror->run);
    return pw_db_commit(mirror->db, error);
}

static void add_ban(PwBans *bans, const PwRequirement *requirement, const char *reason)
{
    PwBan *earlier = pw_bans_find_purge(bans, requirement);
    if (earlier && !reason)
        return;
    g_ptr_array_remove(&bans->untyped, earlier);
    pw_bans_append(bans, pw_ban_new(PW_BAN_PURGE, requirement->text, "", reason));
}

static void propose_for_holders(PwMirror *mirror, const PwRequirement *requirement)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records) {
        g_autoptr(PwEntryArray) entries = pw_index_matching(record->index, requirement);
        if (entries->len)
            pw_commit_propose(mirror, record, PW_PROPOSAL_BLOCK, NULL);
        const char *real = entries->len ? pw_entry_alias_of(entries->pdata[0]) : NULL;
        if (real)
            pw_events_note(mirror->opening.events, "%s: %s is only an alias of %s, which stays",
                           record->index->name, requirement->project, real);
    }
}

/* Takes `folder`. */
static void add_page(GHashTable *paths, char *folder)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        if (!g_str_has_suffix(pw_layout_page_files[i], ".gz"))
            g_hash_table_add(paths, g_strconcat(folder, pw_layout_page_files[i], NULL));
    g_hash_table_add(paths, folder);
}

static void list_paths(PwDb *db, const PwFileArray *files, GPtrArray *sorted)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(PwFile, file, files) {
        char *path = pw_file_pool_path(file);
        if (pw_filename_is_wheel(file->name))
            g_hash_table_add(paths, g_strconcat(path, ".metadata", NULL));
        g_hash_table_add(paths, path);
        g_autoptr(GHashTable) holders =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        pw_db_load_holders(db, file, holders);
        g_autoptr(GPtrArray) names = pw_text_sorted_keys(holders);
        PW_FOREACH(const char, index, names)
            add_page(paths, g_strconcat(index, "/", file->name->project, "/", NULL));
    }
    g_autoptr(GPtrArray) keys = pw_text_sorted_keys(paths);
    PW_FOREACH(const char, path, keys)
        g_ptr_array_add(sorted, g_strdup(path));
}

/* `known` gets every matching file there is or was, and `stored` those that the pool still has. */
static bool find_files(PwMirror *mirror, const PwRequirement *requirement, PwFileArray *known,
                       PwFileArray *stored, GError **error)
{
    g_autoptr(PwFileArray) in_pool = pw_pool_list(mirror->pool, error);
    PW_FOREACH(PwFile, file, in_pool)
        if (pw_filename_matches(file->name, requirement)) {
            pw_file_array_append(stored, pw_file_copy(file));
            pw_file_array_append(known, pw_file_copy(file));
        }
    pw_file_array_sort(stored);
    pw_db_load_matching_files(mirror->db, requirement, known);
    return in_pool && pw_db_check(mirror->db, error);
}

static bool has_bytes_of_any(const char *path, const PwFileArray *files)
{
    g_autofree char *sha256 = pw_digest_file("sha256", path, NULL);
    PW_FOREACH(PwFile, file, files)
        if (g_strcmp0(file->sha256, sha256) == 0)
            return true;
    return false;
}

/* An import in place leaves each file at its old path too, where it would still be served. */
static bool find_old_paths(const char *root, const char *below, const PwRequirement *requirement,
                           const PwFileArray *known, GPtrArray *found, GError **error)
{
    g_autofree char *folder = g_build_filename(root, below, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    if (!names ||
        (*below && g_ptr_array_find_with_equal_func(names, PW_ID_FILE, g_str_equal, NULL)))
        return names != NULL;
    PW_FOREACH(const char, name, names) {
        g_autofree char *relative = g_build_filename(below, name, NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(PwFilename) filename = pw_filename_parse(name, NULL);
        bool is_folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (is_folder && !g_str_equal(relative, PW_POOL_FOLDER) && *name != '.' &&
            access(path, R_OK | X_OK) == 0 &&
            !find_old_paths(root, relative, requirement, known, found, error))
            return false;
        if (filename && pw_filename_matches(filename, requirement) && has_bytes_of_any(path, known))
            g_ptr_array_add(found, g_steal_pointer(&relative));
    }
    return true;
}

static bool delete_old_paths(PwMirror *mirror, const PwRequirement *requirement,
                             const PwFileArray *known, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (!find_old_paths(mirror->config->root, "", requirement, known, found, error))
        return false;
    PW_FOREACH(const char, relative, found) {
        g_autofree char *path = g_build_filename(mirror->config->root, relative, NULL);
        g_ptr_array_add(paths, g_strdup(relative));
        if (pw_mirror_writes(mirror) && !pw_fs_remove_tree(path, error))
            return false;
    }
    return true;
}

static bool check_unlisted(const PwMirror *mirror, const PwRequirement *requirement, GError **error)
{
    PW_FOREACH(const PwIndexRecord, record, mirror->records) {
        g_autoptr(PwEntryArray) entries = pw_index_matching(record->index, requirement);
        if (entries->len)
            return pw_fail(error, PW_ERROR_FAILED, "%s still lists %s, so nothing is deleted",
                           record->index->name, requirement->text);
    }
    return true;
}

static bool delete_files(PwMirror *mirror, const PwFileArray *known, GError **error)
{
    pw_db_begin(mirror->db);
    PW_FOREACH(PwFile, file, known)
        pw_db_collect(mirror->db, file);
    pw_db_prune_facts(mirror->db);
    return pw_db_commit(mirror->db, error) && pw_pool_delete(mirror->pool, known, error);
}

bool pw_purge(PwMirror *mirror, const char *text, const char *reason, PwPurged *purged,
              GError **error)
{
    g_autoptr(PwRequirement) requirement = parse_argument(text, purged, error);
    if (!requirement)
        return false;
    add_ban(mirror->blocked->bans, requirement, reason);
    if (!store_purge(mirror, &(PwPurgeRecord){purged->requirement, (char *)reason, false}, error))
        return false;
    propose_for_holders(mirror, requirement);
    /* No page may link to a file when it goes. */
    if (!pw_commit_all(mirror, error) || !check_unlisted(mirror, requirement, error))
        return false;
    if (mirror->was_rebuilt) {
        pw_problems_add(mirror->problems, PW_PROBLEM_NOTHING_DELETED, NULL, NULL,
                        "a run that rebuilds the database deletes nothing\n"
                        "%s is blocked; purge it again to delete its files",
                        requirement->text)
            ->severity = PW_SEVERITY_ERROR;
        return true;
    }
    g_autoptr(PwFileArray) known = pw_file_array_new();
    if (!find_files(mirror, requirement, known, purged->deleted, error))
        return false;
    list_paths(mirror->db, known, purged->paths);
    if (!delete_old_paths(mirror, requirement, known, purged->paths, error))
        return false;
    return pw_mirror_writes(mirror) ? delete_files(mirror, known, error)
                                    : pw_db_check(mirror->db, error);
}

static bool fail_not_purged(const PwBans *bans, const PwRequirement *requirement, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    PW_FOREACH(const PwBan, ban, bans)
        if (ban->kind == PW_BAN_PURGE)
            g_ptr_array_insert(
                texts, g_str_equal(ban->pin->requirement->project, requirement->project) ? 0 : -1,
                ban->pin->requirement->text);
    g_autofree char *list = pw_text_list(texts, MOST_NAMED);
    return pw_fail(error, PW_ERROR_USAGE, "there is no purge of %s to undo\npurged: %s",
                   requirement->text, texts->len ? list : "nothing");
}

bool pw_purge_undo(PwMirror *mirror, const char *text, const char *reason, PwPurged *purged,
                   GError **error)
{
    g_autoptr(PwRequirement) requirement = parse_argument(text, purged, error);
    if (!requirement)
        return false;
    PwBans *bans = mirror->blocked->bans;
    PwBan *ban = pw_bans_find_purge(bans, requirement);
    /* An undo that was cut short is finished by running it again. */
    if (!ban && !pw_db_was_ever_purged(mirror->db, requirement->text))
        return fail_not_purged(bans, requirement, error);
    g_ptr_array_remove(&bans->untyped, ban);
    PW_FOREACH(const PwBan, other, bans)
        if (g_str_equal(other->pin->requirement->project, requirement->project))
            pw_events_note(mirror->opening.events, "%s is still blocked by %s",
                           other->pin->requirement->text, other->pin->place);
    return store_purge(mirror, &(PwPurgeRecord){purged->requirement, (char *)reason, true},
                       error) &&
           pw_commit_all(mirror, error);
}
