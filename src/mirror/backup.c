#include "mirror/backup.h"

#include "base/fs.h"
#include "base/text.h"
#include "db/unlisted.h"
#include "mirror/adopt.h"
#include "mirror/commit.h"
#include "model/layout.h"
#include "publish/media.h"
#include "site/readback.h"

/* Where files from a remote wait. Only a writer has STATE to itself. */
typedef char *Scratch;

static Scratch make_scratch(const PwMirror *mirror, GError **error)
{
    return pw_mirror_writes(mirror)
               ? g_build_filename(mirror->config->state, PW_INCOMING, "destination", NULL)
               : g_dir_make_tmp("pinwheel-XXXXXX", error);
}

static void remove_scratch(Scratch scratch)
{
    g_autofree char *parent = g_path_get_dirname(scratch);
    pw_fs_remove_tree(scratch, NULL);
    if (g_str_has_suffix(parent, "/" PW_INCOMING))
        pw_fs_remove_tree(parent, NULL);
    g_free(scratch);
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Scratch, remove_scratch, NULL)

/* The paths in the record that the destination really has, and that `is_wanted` picks. */
static GPtrArray *recorded_paths(const PwRecord *record, bool (*is_wanted)(const char *, PwDb *),
                                 PwDb *db)
{
    g_autoptr(GPtrArray) all = pw_text_sorted_keys(record->manifest->files);
    GPtrArray *paths = g_ptr_array_new();
    PW_FOREACH(char, path, all)
        if (is_wanted(path, db) && record->fs->size(record->fs, path) >= 0)
            g_ptr_array_add(paths, path);
    return paths;
}

static bool is_state_file(const char *path, PwDb *db G_GNUC_UNUSED)
{
    return g_str_has_prefix(path, PW_BROWSE_FOLDER "/") &&
           g_str_has_suffix(path, "/" PW_STATE_FILE) &&
           strlen(path) > strlen(PW_BROWSE_FOLDER "/" PW_STATE_FILE);
}

/* "browse/INDEX/state.json" to "INDEX" */
static char *index_of_state_file(const char *path)
{
    return g_path_get_dirname(path + strlen(PW_BROWSE_FOLDER "/"));
}

static bool is_unknown_file(const char *path, PwDb *db)
{
    return pw_media_part(path) == PW_PART_POOL &&
           pw_db_find_unlisted_path(db, path) == PW_UNLISTED_UNKNOWN;
}

static bool links_to_unknown_file(const PwRecord *record, PwDb *db)
{
    g_autoptr(GPtrArray) unknown = recorded_paths(record, is_unknown_file, db);
    return pw_manifest_links_to_any(record->manifest, unknown);
}

static bool compare_by_pages(PwMirror *mirror, PwRecord *record, PwLineage *lineage, GError **error)
{
    g_autoptr(GPtrArray) paths = recorded_paths(record, is_state_file, NULL);
    *lineage = links_to_unknown_file(record, mirror->db) ? PW_LINEAGE_UNRELATED : PW_LINEAGE_KNOWN;
    if (!paths->len)
        return true;
    g_auto(Scratch) scratch = make_scratch(mirror, error);
    const char *top = scratch ? record->fs->fetch(record->fs, paths, scratch, error) : NULL;
    PW_FOREACH(const char, path, top ? paths : NULL) {
        g_autofree char *name = index_of_state_file(path);
        if (pw_readback_snapshot(top, name) > pw_mirror_record(mirror, name)->index->snapshot)
            *lineage = PW_LINEAGE_UNRELATED;
    }
    return top != NULL;
}

bool pw_backup_compare(PwMirror *mirror, PwRecord *record, PwLineage *lineage, GError **error)
{
    const PwRevision *revision = record->manifest->revision;
    if (revision)
        *lineage = pw_db_compare_revision(mirror->db, revision);
    else if (!compare_by_pages(mirror, record, lineage, error))
        return false;
    /* The admin chose to replace the old mirror's pages. */
    if (mirror->root->identity.took_over && *lineage == PW_LINEAGE_UNRELATED)
        *lineage = PW_LINEAGE_KNOWN;
    return pw_db_check(mirror->db, error);
}

static void take_result(PwLink *link, const PwLink *copy, const char *destination)
{
    if (copy->error) {
        g_autoptr(GError) earlier = g_steal_pointer(&link->error);
        pw_fail(&link->error, PW_ERROR_FAILED, "%s\n[publish %s]: %s", earlier->message,
                destination, copy->error->message);
        return;
    }
    g_clear_error(&link->error);
    pw_text_set(&link->metadata_sha256, copy->metadata_sha256);
    pw_link_set_metadata(link, copy->metadata);
}

static bool fetch_from(PwMirror *mirror, const PwRecord *record, const char *name,
                       const PwLinkArray *links, GError **error)
{
    g_autoptr(PwLinkArray) wanted = pw_link_array_borrowing();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(PwLink, link, links) {
        PwFile file = pw_link_file(link);
        g_autofree char *path = pw_file_pool_path(&file);
        if (link->error && record->fs->size(record->fs, path) >= 0) {
            pw_link_array_append(wanted, link);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    g_auto(Scratch) scratch = make_scratch(mirror, error);
    const char *top = scratch ? record->fs->fetch(record->fs, paths, scratch, error) : NULL;
    if (!top)
        return false;
    g_autoptr(PwLinkArray) copies = pw_link_array_new();
    for (unsigned i = 0; i < wanted->len; i++) {
        g_autofree char *there = g_build_filename(top, paths->pdata[i], NULL);
        g_autofree char *url = g_filename_to_uri(there, NULL, NULL);
        PwFileFields file = pw_link_file(wanted->pdata[i]);
        file.url = url;
        pw_link_array_append(copies, pw_link_for_file(&file));
    }
    pw_pool_fetch(mirror->pool, copies);
    for (unsigned i = 0; i < wanted->len; i++)
        take_result(wanted->pdata[i], copies->pdata[i], name);
    return true;
}

static bool has_errors(const PwLinkArray *links)
{
    PW_FOREACH(const PwLink, link, links)
        if (link->error)
            return true;
    return false;
}

void pw_backup_fetch(PwMirror *mirror, const PwLinkArray *links)
{
    const char *id = mirror->root->identity.id;
    PW_FOREACH(const PwDestination, destination, mirror->config->destinations) {
        if (!id || !has_errors(links))
            return;
        g_autoptr(GError) error = NULL;
        g_autoptr(PwRecord) record = pw_record_open(mirror->config, destination, id, false, &error);
        if (!record || !fetch_from(mirror, record, destination->name, links, &error))
            pw_events_note(mirror->opening.events, "cannot restore from [publish %s]: %s",
                           destination->name, error->message);
    }
}

/* The files come before the pages that link to them. What fails here, verify reports. */
static bool fetch_proposed(PwMirror *mirror, const PwRecord *record, const char *name,
                           GError **error)
{
    g_autoptr(PwLinkArray) links = pw_link_array_new();
    PW_FOREACH(const PwCommit, commit, mirror->commits) {
        g_autoptr(PwEntryArray) entries =
            pw_index_entries_not_in(commit->proposal->edited, commit->record->index);
        PW_FOREACH(PwEntry, entry, entries) {
            if (pw_pool_has(mirror->pool, entry->file))
                continue;
            PwLink *link = pw_link_for_file(entry->file);
            pw_fail(&link->error, PW_ERROR_NOT_FOUND, "the pool lacks it");
            pw_link_array_append(links, link);
        }
    }
    return fetch_from(mirror, record, name, links, error);
}

static bool is_needed_to_read_back(const char *path, PwDb *db)
{
    if (pw_media_part(path) == PW_PART_POOL)
        return g_str_has_suffix(path, ".metadata") &&
               pw_db_find_unlisted_path(db, path) != PW_UNLISTED_KEPT;
    return g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".json.gz");
}

/* Other mirrors may publish there too, so only the record says which indexes are ours. */
static char **recorded_indexes(const PwRecord *record, const char *top, GError **error)
{
    g_autoptr(GPtrArray) found = pw_readback_find_indexes(top, error);
    if (!found)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const char, name, found) {
        g_autofree char *page = g_build_filename(name, pw_layout_page_files[PW_PAGE_JSON], NULL);
        if (pw_manifest_file(record->manifest, page))
            g_ptr_array_add(names, g_strdup(name));
    }
    return pw_text_sorted_set(names);
}

static bool adopt_tree(PwMirror *mirror, const PwRecord *record, const char *name, PwTree *tree,
                       GError **error)
{
    g_auto(GStrv) indexes = recorded_indexes(record, tree->top, error);
    if (!indexes)
        return false;
    for (char **index = indexes; *index; index++)
        if (!pw_adopt_index(mirror, tree, *index, error))
            return false;
    PW_FOREACH(const PwIndexRecord, ours, mirror->records)
        if (pw_index_record_is_published(ours) &&
            !g_strv_contains((const char *const *)indexes, ours->index->name))
            tree->is_exact = false;
    return fetch_proposed(mirror, record, name, error) &&
           pw_adopt_commit(mirror, tree, record->manifest->revision, error);
}

static bool adopt_from(PwMirror *mirror, PwRecord *record, const char *name, PwLineage lineage,
                       GError **error)
{
    g_autoptr(GPtrArray) paths = recorded_paths(record, is_needed_to_read_back, mirror->db);
    g_auto(Scratch) scratch = make_scratch(mirror, error);
    PwConfig there = *mirror->config;
    there.root = scratch ? (char *)record->fs->fetch(record->fs, paths, scratch, error) : NULL;
    if (!there.root)
        return false;
    g_autoptr(PwPool) pool = pw_pool_new(&there, NULL, NULL);
    g_autofree char *title = g_strdup_printf("[publish %s]", name);
    PwTree tree = {there.root, pool, title,
                   .is_exact = lineage == PW_LINEAGE_AHEAD && record->manifest->is_complete};
    return adopt_tree(mirror, record, name, &tree, error);
}

bool pw_backup_adopt(PwMirror *mirror, GError **error)
{
    const char *id = mirror->root->identity.id;
    /* A repair asks for the old mirror's pages, which a takeover would replace. */
    mirror->root->identity.took_over = false;
    PW_FOREACH(const PwDestination, destination, id ? mirror->config->destinations : NULL) {
        g_autoptr(PwRecord) record = pw_record_open(mirror->config, destination, id, false, NULL);
        PwLineage lineage = PW_LINEAGE_KNOWN;
        if (record && (!pw_backup_compare(mirror, record, &lineage, error) ||
                       (lineage != PW_LINEAGE_KNOWN &&
                        !adopt_from(mirror, record, destination->name, lineage, error))))
            return pw_fail_prefix(error, "[publish %s]", destination->name);
    }
    return true;
}
