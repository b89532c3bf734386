#include "mirror/gather_evidence.h"

#include "db/problems.h"
#include "db/reasons.h"
#include "site/pages.h"

PwEvidence *pw_gather_evidence(PwMirror *mirror, const PwIndexRecord *record, GPtrArray *lists)
{
    const char *name = record->index->name;
    PwEvidence *evidence = pw_evidence_new(pw_mirror_index_config(mirror, name));
    evidence->is_configured = pw_config_index(mirror->config, name) != NULL;
    evidence->is_filled = record->filled;
    evidence->blocked = mirror->blocked;
    evidence->lists =
        lists ? g_ptr_array_ref(lists) : pw_mirror_read_pins(mirror, evidence->config, NULL);
    pw_index_free(evidence->old_yanks);
    evidence->old_yanks = pw_db_load_old_yanks(mirror->db, name);
    evidence->settings_digest = pw_db_load_judged_under(mirror->db, name);
    pw_gather_once_blocked(mirror, name, evidence);
    pw_db_load_open_problems(mirror->db, name, NULL, evidence->open);
    /* A sync, which brings its lists, has new reasons. */
    if (!lists)
        pw_db_load_reasons(mirror->db, name, evidence->reasons);
    return evidence;
}

void pw_gather_once_blocked(PwMirror *mirror, const char *source, PwEvidence *evidence)
{
    g_autoptr(PwIndex) blocked = pw_db_load_blocked(mirror->db, source);
    g_autoptr(PwEntryArray) entries = pw_index_entries(blocked);
    PW_FOREACH(PwEntry, entry, entries)
        pw_index_put(evidence->once_blocked, entry);
}

static char *find_obstacle(const PwConfig *config, const char *index, const char *project)
{
    g_autofree char *path = g_strconcat(index, "/", project, NULL);
    if (pw_config_index(config, path))
        return g_strdup_printf("the page of %s would be where the index %s is; rename that index",
                               project, path);
    g_autoptr(GError) error = NULL;
    pw_pages_check_place(config->root, index, project, &error);
    return error ? g_strdup(error->message) : NULL;
}

void pw_gather_for_new_files(PwMirror *mirror, const PwIndex *current, const PwIndex *offered,
                             bool must_be_stored, PwEvidence *evidence)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(offered, current);
    PW_FOREACH(PwEntry, entry, fresh) {
        const char *filename = entry->name->text, *project = entry->name->project;
        if (current->snapshot && !g_hash_table_contains(evidence->former_sha256, filename))
            g_hash_table_insert(evidence->former_sha256, g_strdup(filename),
                                pw_db_former_sha256(mirror->db, current->name, filename));
        if (!pw_index_project(current, project) &&
            !g_hash_table_contains(evidence->taken_paths, project))
            g_hash_table_insert(evidence->taken_paths, g_strdup(project),
                                find_obstacle(mirror->config, current->name, project));
        if (must_be_stored && !pw_pool_has(mirror->pool, entry->file))
            g_hash_table_add(evidence->not_in_pool, g_strdup(filename));
    }
}
