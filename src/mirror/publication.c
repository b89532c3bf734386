#include "mirror/publication.h"

#include "base/fs.h"
#include "base/stop.h"
#include "base/text.h"
#include "db/files.h"
#include "db/problems.h"
#include "db/unlisted.h"
#include "mirror/backup.h"
#include "mirror/damage.h"
#include "resolve/closure.h"
#include "site/pages.h"

#define MOST_NAMED 5

GPtrArray *pw_publish_find(const PwConfig *config, char **names, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    PW_FOREACH(PwDestination, destination, config->destinations) {
        g_ptr_array_add(known, destination->name);
        if (!*names || g_strv_contains((const char *const *)names, destination->name))
            g_ptr_array_add(found, destination);
    }
    g_ptr_array_add(known, NULL);
    for (; *names; names++) {
        if (!g_strv_contains((const char *const *)known->pdata, *names)) {
            g_autofree char *nearest =
                pw_text_nearest_line(*names, (const char *const *)known->pdata);
            pw_fail(error, PW_ERROR_USAGE, "%s has no [publish %s]%s", config->path, *names,
                    nearest);
            return NULL;
        }
    }
    return g_steal_pointer(&found);
}

/* One publish to one destination. */
typedef struct {
    PwMirror *mirror;
    const PwDestination *destination;
    PwRecord *record;
    GArray *indexes;    /* PwRenderedIndex */
    GPtrArray *reduced; /* owns each PwIndex among them that leaves out damaged files */
    char *scratch;      /* where the pages of those are; or NULL */
    PwPublishPlan *plan;
} Job;

static void clear_job(Job *job)
{
    g_clear_pointer(&job->plan, pw_publish_plan_free);
    g_clear_pointer(&job->record, pw_record_free);
    g_array_unref(job->indexes);
    g_ptr_array_unref(job->reduced);
    if (job->scratch)
        pw_fs_remove_tree(job->scratch, NULL);
    g_free(job->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static PwUnlisted find_file(const char *path, void *mirror)
{
    return pw_db_find_unlisted_path(((PwMirror *)mirror)->db, path);
}

static bool knows_index(const char *name, void *mirror)
{
    PW_FOREACH(const PwIndexRecord, record, ((PwMirror *)mirror)->records)
        if (record->stored && g_str_equal(record->index->name, name))
            return true;
    return false;
}

static bool make_plan(Job *job, GError **error)
{
    PwMirror *mirror = job->mirror;
    bool may_delete = !mirror->was_rebuilt && !mirror->was_refilled;
    PwDeletionRule rule = {find_file, knows_index, mirror, may_delete,
                           may_delete && mirror->deletes_unknown};
    g_clear_pointer(&job->plan, pw_publish_plan_free);
    job->plan = pw_publish_plan(job->record, mirror->config->root, job->indexes, &rule, error);
    return job->plan && pw_db_check(mirror->db, error);
}

static bool is_in(GHashTable *paths, PwFile *file)
{
    g_autofree char *path = pw_file_pool_path(file);
    return g_hash_table_contains(paths, path);
}

/* The index without the damaged files that the destination lacks, and without the new wheels that
 * depend on them. NULL if there are none. */
static PwIndex *reduce(const Job *job, const PwIndex *index, GHashTable *unsent)
{
    PwMirror *mirror = job->mirror;
    PwIndex *reduced = NULL;
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    PW_FOREACH(PwEntry, entry, entries) {
        const char *fault = pw_pool_known_damage(mirror->pool, entry->file);
        if (!fault || !is_in(unsent, entry->file))
            continue;
        pw_problems_add(mirror->problems, PW_PROBLEM_DAMAGED_FILE, index->name,
                        entry->name->project,
                        "[publish %s]: %s\nit is left out there, with the new wheels that need it; "
                        "run `pinwheel verify --repair`",
                        job->destination->name, fault);
        reduced = reduced ?: pw_index_copy(index);
        pw_index_drop(reduced, entry);
    }
    g_autoptr(GPtrArray) breakages =
        reduced ? pw_closure_breakages(pw_mirror_index_config(mirror, index->name), index, reduced)
                : NULL;
    PW_FOREACH(const PwBreakage, breakage, breakages)
        if (is_in(unsent, breakage->entry->file))
            pw_index_drop(reduced, breakage->entry);
    return reduced;
}

/* Hashes the files that are to be sent. Gives the first fault that is news, or NULL. */
static char *check_unsent(PwPool *pool, const GPtrArray *records, GHashTable *unsent)
{
    g_autoptr(PwFileArray) published = pw_damage_published_files(records);
    g_autoptr(PwFileArray) files = pw_file_array_borrowing();
    g_autoptr(PwFileArray) trusted = pw_file_array_borrowing();
    PW_FOREACH(PwFile, file, published) {
        if (!is_in(unsent, file))
            continue;
        pw_file_array_append(files, file);
        if (pw_pool_has(pool, file))
            pw_file_array_append(trusted, file);
    }
    g_ptr_array_unref(pw_pool_verify(pool, files));
    PW_FOREACH(PwFile, file, trusted)
        if (pw_pool_known_damage(pool, file))
            return g_strdup(pw_pool_known_damage(pool, file));
    return NULL;
}

static bool leave_out_damaged(Job *job, GError **error)
{
    PwMirror *mirror = job->mirror;
    g_autoptr(GHashTable) unsent = pw_publish_new_files(job->plan);
    if (!g_hash_table_size(unsent) || !pw_mirror_writes(mirror))
        return true;
    g_autofree char *corruption = check_unsent(mirror->pool, mirror->records, unsent);
    if (!pw_stop_check(error))
        return false;
    /* Nobody waits for a destination that is still empty, so it is worth a repair first. */
    if (corruption && !g_hash_table_size(job->record->manifest->files))
        return pw_fail(error, PW_ERROR_FAILED,
                       "%s\nrun `pinwheel verify --repair`, or publish again to send the rest",
                       corruption);
    if (!g_hash_table_size(pw_pool_damage(mirror->pool)))
        return true;
    job->scratch = g_build_filename(job->record->folder, "reduced-pages", NULL);
    PW_FOREACH_VALUE(PwRenderedIndex, rendered, job->indexes) {
        PwIndex *reduced = reduce(job, rendered->index, unsent);
        if (!reduced)
            continue;
        g_ptr_array_add(job->reduced, reduced);
        *rendered = (PwRenderedIndex){reduced, job->scratch};
        if (!pw_pages_render(job->scratch, NULL, reduced, error))
            return false;
    }
    return !job->reduced->len || make_plan(job, error);
}

static void report_leftovers(const Job *job, const PwPublished *counts)
{
    const char *name = job->destination->name;
    const GPtrArray *unknown = job->plan->steps->unknown;
    g_autofree char *list = pw_text_list(unknown, MOST_NAMED);
    if (unknown->len)
        pw_problems_add(job->mirror->problems, PW_PROBLEM_UNKNOWN_FILE, NULL, name,
                        "[publish %s] has %u file%s that the database does not know: %s\n"
                        "`pinwheel add INDEX FILE` publishes a wheel, and `pinwheel gc --unknown` "
                        "deletes them all",
                        name, unknown->len, pw_text_plural(unknown->len), list);
    if (counts->withheld)
        pw_problems_add(job->mirror->problems, PW_PROBLEM_PAGE_WITHHELD, NULL, name,
                        "[publish %s]: %u page%s for people not sent: someone else's file is there",
                        name, counts->withheld, pw_text_plural(counts->withheld));
}

static void report_ahead(const PwDestination *destination, PwProblems *problems)
{
    pw_problems_add(problems, PW_PROBLEM_DESTINATION_AHEAD, NULL, destination->name,
                    "[publish %s] is ahead of the database, as after a restore, so nothing is sent "
                    "to it\n`pinwheel verify --repair` takes in what it has",
                    destination->name);
}

/* Of its open problems. */
static char *source_for(const PwDestination *destination)
{
    return g_strconcat("publish ", destination->name, NULL);
}

/* A record is no guide to a destination that is known to differ from it. */
static bool may_trust_record(PwMirror *mirror, const PwDestination *destination)
{
    g_autofree char *source = source_for(destination);
    g_autoptr(PwProblems) open = pw_problems_new();
    pw_db_load_open_problems(mirror->db, NULL, source, open);
    return !pw_mirror_compares_all(mirror) && !pw_problems_count(open, PW_SEVERITY_ERROR, NULL);
}

static Job new_job(PwMirror *mirror, const PwDestination *destination)
{
    return (Job){mirror, destination, .indexes = g_array_new(false, false, sizeof(PwRenderedIndex)),
                 .reduced = g_ptr_array_new_with_free_func((GDestroyNotify)pw_index_free)};
}

/* False with no `error` if the destination is ahead. */
static bool plan_job(Job *job, GError **error)
{
    PwMirror *mirror = job->mirror;
    PwLineage lineage;
    /* A new mirror's dry run has no id, and no record to find. */
    job->record =
        pw_record_open(mirror->config, job->destination, mirror->root->identity.id ?: "new",
                       may_trust_record(mirror, job->destination), error);
    if (!job->record || !pw_backup_compare(mirror, job->record, &lineage, error))
        return false;
    if (lineage != PW_LINEAGE_KNOWN) {
        report_ahead(job->destination, mirror->problems);
        return false;
    }
    PW_FOREACH(const PwIndexRecord, record, mirror->records) {
        PwRenderedIndex rendered = {record->index, mirror->config->root};
        if (pw_index_record_is_published(record))
            g_array_append_val(job->indexes, rendered);
    }
    return make_plan(job, error);
}

static bool run_job(Job *job, PwPublished *counts, GError **error)
{
    PwMirror *mirror = job->mirror;
    if (!plan_job(job, error) || !leave_out_damaged(job, error))
        return false;
    g_autoptr(PwRevision) revision = pw_db_load_revision(mirror->db);
    PwPublishOptions options = {job->destination->name, revision, job->reduced->len > 0,
                                !pw_mirror_writes(mirror), mirror->opening.events};
    if (!pw_db_check(mirror->db, error) || !pw_publish_run(job->plan, &options, counts, error))
        return false;
    report_leftovers(job, counts);
    return true;
}

/* `first` is the position of the first of the mirror's problems that this publish gave. */
static void record_outcome(const Job *job, bool succeeded, unsigned first)
{
    PwMirror *mirror = job->mirror;
    g_autoptr(GError) error = NULL;
    g_autofree char *source = source_for(job->destination);
    pw_db_begin(mirror->db);
    if (succeeded && !job->reduced->len)
        pw_db_note_published(mirror->db, job->destination);
    else if (succeeded)
        pw_db_forget_published(mirror->db, job->destination);
    pw_db_store_damage(mirror->db, pw_pool_damage(mirror->pool));
    /* A publish that trusted the record cannot tell whether the earlier warnings still hold. */
    bool is_news = !succeeded || !job->record || !job->record->is_trusted;
    if (is_news)
        pw_db_close_problems(mirror->db, NULL, source, NULL);
    for (unsigned i = first; is_news && i < mirror->problems->len; i++)
        if (!mirror->problems->pdata[i]->index)
            pw_db_open_problem(mirror->db, NULL, source, mirror->problems->pdata[i]);
    if (!pw_db_commit(mirror->db, &error))
        pw_problems_add_error(mirror->problems, error);
}

static void publish_one(PwMirror *mirror, const PwDestination *destination)
{
    g_autoptr(GError) error = NULL;
    g_auto(Job) job = new_job(mirror, destination);
    unsigned first_problem = mirror->problems->len;
    PwPublication *publication = g_new0(PwPublication, 1);
    publication->name = destination->name;
    publication->succeeded = pw_stop_check(&error) && run_job(&job, &publication->counts, &error);
    g_ptr_array_add(mirror->publications, publication);
    if (error)
        pw_problems_add(mirror->problems, PW_PROBLEM_PUBLISH_FAILED, NULL, destination->name,
                        "[publish %s]: %s", destination->name, error->message);
    if (pw_mirror_writes(mirror))
        record_outcome(&job, publication->succeeded, first_problem);
}

void pw_publish_to(PwMirror *mirror, const GPtrArray *destinations)
{
    PW_FOREACH(const PwDestination, destination, destinations)
        publish_one(mirror, destination);
}

static void compare_one(PwMirror *mirror, const PwDestination *destination)
{
    g_autoptr(GError) error = NULL;
    g_auto(Job) job = new_job(mirror, destination);
    if (!plan_job(&job, &error)) {
        if (error)
            pw_events_note(mirror->opening.events, "[publish %s] is not compared: %s",
                           destination->name, error->message);
        return;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    PW_FOREACH_VALUE(const PwStep, step, job.plan->steps->steps)
        if (pw_media_part(step->path) != PW_PART_PEOPLE_PAGE && !step->is_union)
            g_ptr_array_add(paths, step->path);
    g_ptr_array_extend(paths, job.plan->steps->conflicts, NULL, NULL);
    g_autofree char *list = pw_text_list(paths, MOST_NAMED);
    if (paths->len)
        pw_problems_add(mirror->problems, PW_PROBLEM_DESTINATION_BEHIND, NULL, destination->name,
                        "[publish %s] differs from root in %u file%s: %s\n"
                        "`pinwheel publish` brings it up to date",
                        destination->name, paths->len, pw_text_plural(paths->len), list);
}

void pw_publish_compare(PwMirror *mirror)
{
    PW_FOREACH(const PwDestination, destination, mirror->config->destinations)
        compare_one(mirror, destination);
}

void pw_publish_record_comparison(PwMirror *mirror)
{
    PW_FOREACH(const PwDestination, destination, mirror->config->destinations) {
        g_autofree char *source = source_for(destination);
        PW_FOREACH(const PwProblem, problem, mirror->problems) {
            if ((problem->code != PW_PROBLEM_DESTINATION_BEHIND &&
                 problem->code != PW_PROBLEM_DESTINATION_AHEAD) ||
                !g_str_equal(problem->subject, destination->name))
                continue;
            pw_db_close_problems(mirror->db, NULL, source, NULL);
            pw_db_open_problem(mirror->db, NULL, source, problem);
        }
    }
}

static bool look_at(PwMirror *mirror, const PwDestination *destination, PwProblems *problems)
{
    const char *id = mirror->root->identity.id;
    bool is_folder = g_path_is_absolute(destination->to);
    g_autoptr(PwRecord) record =
        id && is_folder ? pw_record_open(mirror->config, destination, id, true, NULL) : NULL;
    PwLineage lineage;
    if (!record || !pw_backup_compare(mirror, record, &lineage, NULL))
        return false;
    if (lineage != PW_LINEAGE_KNOWN) {
        report_ahead(destination, problems);
        return false;
    }
    g_autoptr(PwRevision) latest = pw_db_load_revision(mirror->db);
    return latest && (!record->manifest->is_complete ||
                      g_strcmp0(pw_revision_token(record->manifest->revision),
                                pw_revision_token(latest)) != 0);
}

bool pw_publish_is_behind(PwMirror *mirror, const PwDestination *destination, bool looks,
                          PwProblems *problems)
{
    g_autofree char *source = source_for(destination);
    g_autoptr(PwProblems) open = pw_problems_new();
    pw_db_load_open_problems(mirror->db, NULL, source, open);
    pw_problems_add_all(problems, open, NULL);
    bool has_failed = pw_problems_count(open, PW_SEVERITY_ERROR, NULL) > 0;
    return (looks && !has_failed && look_at(mirror, destination, problems)) ||
           pw_db_is_behind(mirror->db, destination);
}
