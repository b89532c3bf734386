#include "mirror/gather_evidence.h"

#include "base/clock.h"
#include "base/text.h"
#include "db/facts.h"
#include "db/problems.h"
#include "db/reasons.h"
#include "gate/age.h"
#include "mirror/advisories.h"
#include "site/pages.h"

#define MOST_RELEASES_NAMED 5

static PwEvidence *gather_ages(PwMirror *mirror, const char *index)
{
    PwEvidence *evidence = pw_evidence_new(pw_mirror_index_config(mirror, index));
    evidence->mirror = mirror->config;
    evidence->now = pw_clock_seconds();
    if (evidence->config->keep.seconds || evidence->config->max_age)
        evidence->arrivals = pw_db_load_arrivals(mirror->db, index);
    return evidence;
}

void pw_gather_staleness(PwMirror *mirror, const PwIndex *index, PwProblems *open)
{
    pw_problems_remove(open, PW_PROBLEM_STALE);
    if (!pw_mirror_index_config(mirror, index->name)->max_age)
        return;
    g_autoptr(PwEvidence) evidence = gather_ages(mirror, index->name);
    pw_age_report_stale(evidence, index, open);
}

PwEvidence *pw_gather_evidence(PwMirror *mirror, const PwIndexRecord *record, GPtrArray *lists)
{
    const char *name = record->index->name;
    PwEvidence *evidence = gather_ages(mirror, name);
    evidence->is_configured = pw_config_index(mirror->config, name) != NULL;
    evidence->is_filled = record->filled;
    evidence->facts = pw_inspector_source(mirror->inspector);
    pw_advisory_source_open(mirror, false);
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
    /* The pool remembers which of them are damaged, and then does not have them. */
    g_autoptr(PwFileArray) copied = must_be_stored ? pw_entry_array_files(fresh) : NULL;
    if (copied)
        g_ptr_array_unref(pw_pool_verify(mirror->pool, copied));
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

static void add_new_wheels(PwFileArray *wheels, const PwIndex *offered, const PwIndex *current)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(offered, current);
    PW_FOREACH(PwEntry, entry, fresh)
        if (pw_filename_is_wheel(entry->name) && entry->origin != PW_ORIGIN_ALIAS)
            pw_file_array_append(wheels, pw_file_copy(entry->file));
}

static void note_unjudged(PwMirror *mirror, const char *index, const PwFileArray *wheels)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    PW_FOREACH(PwFile, file, wheels)
        if (!pw_inspector_has_facts(mirror->inspector, file))
            g_ptr_array_add(texts, pw_filename_release_text(file->name));
    g_auto(GStrv) releases = pw_text_sorted_set(g_steal_pointer(&texts));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **release = releases; *release; release++)
        g_ptr_array_add(names, *release);
    g_autofree char *list = pw_text_list(names, MOST_RELEASES_NAMED);
    if (names->len > 0)
        pw_events_note(mirror->opening.events,
                       "%s: a dry run could not judge the libraries, files and GPUs of %s", index,
                       list);
}

void pw_gather_facts(PwMirror *mirror, const PwProposal *proposal, PwEvidence *evidence)
{
    if (!evidence->config->inspect)
        return;
    const char *index = proposal->current->name;
    PwProposalKind kind = proposal->kind;
    g_autoptr(PwFileArray) wheels = pw_file_array_new();
    add_new_wheels(wheels, proposal->edited, proposal->current);
    PW_FOREACH(const PwPlan, plan, proposal->plans)
        add_new_wheels(wheels, plan->files, proposal->current);
    g_autoptr(PwFileArray) unread = pw_db_load_unread_wheels(mirror->db, index);
    /* A command that only takes away must not wait for a whole mirror to be read. */
    bool reads_all = pw_mirror_writes(mirror) &&
                     (kind == PW_PROPOSAL_SYNC || kind == PW_PROPOSAL_BLOCK || wheels->len > 0);
    PW_FOREACH(PwFile, file, reads_all ? unread : NULL)
        pw_file_array_append(wheels, pw_file_copy(file));
    g_autoptr(GError) error = NULL;
    if (!pw_inspector_read(mirror->inspector, mirror->pool, wheels, &error) &&
        !pw_error_is(error, PW_ERROR_STOPPED))
        pw_problems_add_error(mirror->problems, error);

    evidence->unread_count = 0;
    PW_FOREACH(PwFile, file, unread)
        evidence->unread_count += !pw_inspector_has_facts(mirror->inspector, file);
    if (mirror->opening.access != PW_ACCESS_DRY_RUN)
        return;
    PW_FOREACH(PwFile, file, unread)
        pw_file_array_append(wheels, pw_file_copy(file));
    note_unjudged(mirror, index, wheels);
}
