#include "ops/import.h"

#include "base/fs.h"
#include "base/stop.h"
#include "base/text.h"
#include "mirror/commit.h"
#include "model/problem_sum.h"
#include "pool/in_place.h"
#include "site/takeover.h"

/* Apart from a sync's downloads, so that a sync between two tries does not clear it away. */
#define STAGING "import"

typedef struct {
    PwMirror *mirror;
    const PwImport *import;
    PwFetcher *fetcher; /* only while it is proposed */
    PwLinkArray *listed, *good;
    PwCommit *commit; /* NULL if the index stays as it is */
} Job;

static void clear_job(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->good, pw_link_array_unref);
    g_clear_pointer(&job->listed, pw_link_array_unref);
}

/* A dry run learns what it can from the metadata alone. */
static bool fetch_files(const Job *job, GError **error)
{
    const PwLinkArray *links = job->listed;
    if (pw_mirror_writes(job->mirror))
        pw_fetcher_download(job->fetcher, links);
    PW_FOREACH(PwLink, link, pw_mirror_writes(job->mirror) ? NULL : links) {
        g_autofree char *path = g_filename_from_uri(link->url, NULL, NULL);
        link->size = path && link->size < 0 ? pw_fs_size(path) : link->size;
        pw_catalogue_want_metadata(job->fetcher->catalogue, link);
    }
    return pw_fetcher_fetch_wanted(job->fetcher, error);
}

/* Returns the links that can be imported. A file that no installer could use is only left out. */
static PwLinkArray *report_failures(const Job *job, const GPtrArray *skipped)
{
    PwProposal *proposal = job->commit->proposal;
    const char *index = proposal->current->name;
    g_autoptr(PwProblems) left_out = pw_problems_new();
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    PwLinkArray *good = pw_link_array_borrowing();
    PW_FOREACH(PwLink, link, job->listed) {
        const GError *error = link->error;
        if (!error) {
            pw_link_array_append(good, link);
            continue;
        }
        g_ptr_array_add(proposal->missed, g_strdup(link->name->text));
        bool is_down = pw_error_is(error, PW_ERROR_UNREACHABLE);
        if (pw_error_is(error, PW_ERROR_INVALID))
            pw_problems_add(left_out, PW_PROBLEM_NOT_IMPORTED, index, link->name->project,
                            "%s\nno installer could use it, so it is left out", error->message);
        else if (g_hash_table_add(told, error->message))
            pw_problems_add(
                proposal->problems, is_down ? PW_PROBLEM_UNREACHABLE : PW_PROBLEM_FETCH_FAILED,
                index, is_down ? NULL : link->name->project,
                "%s\nimport again when that is fixed; it goes on from here", error->message);
    }
    PW_FOREACH(const char, name, skipped) {
        g_ptr_array_add(proposal->missed, g_strdup(name));
        pw_problems_add(left_out, PW_PROBLEM_NOT_IMPORTED, index, NULL,
                        "%s is left out: it is no wheel or sdist of the project that lists it",
                        name);
    }
    pw_policy_apply(&job->import->index->policy, left_out);
    pw_problems_sum_up(left_out, "the summary names each as missed");
    pw_problems_add_all(proposal->problems, left_out, index);
    return good;
}

/* The upstream's link to the same bytes, or NULL. */
static const PwLink *find_upstream_link(const PwProject *project, const PwLink *link)
{
    const PwLink *listed = pw_link_array_find(project->links, link->name);
    bool is_same = listed && ((listed->sha256 && g_strcmp0(listed->sha256, link->sha256) == 0) ||
                              g_str_equal(listed->url, link->url));
    return is_same ? listed : NULL;
}

/* An old index mixes its owner's builds with copies of other people's. A copy must count as
 * upstream's, or its project would be taken for a private one and never updated. */
static PwEntry *make_entry(const PwLink *link, const PwLink *listed, PwEntry *published,
                           const char *yank)
{
    PwFileFields file = published ? *published->file : pw_link_file(link);
    PwEntryFields entry = published ? *published : (PwEntryFields){.origin = PW_ORIGIN_LOCAL};
    entry.file = &file;
    entry.yanked_here = entry.yanked_here ?: yank;
    if (listed && entry.origin == PW_ORIGIN_LOCAL) {
        entry.origin = PW_ORIGIN_UPSTREAM;
        entry.yanked_upstream = listed->yanked;
        file.url = listed->url;
        file.validator = listed->validator;
    }
    return pw_entry_new(&entry);
}

static void put_entry(PwProposal *proposal, const PwLink *link, const PwProject *upstream)
{
    PwEntry *published = pw_index_find(proposal->current, link->name);
    bool is_same =
        published && (!link->sha256 || g_str_equal(link->sha256, published->file->sha256));
    /* A new file of a release that was yanked here must not bring that release back. */
    const char *yank =
        link->yanked || published ? link->yanked : pw_index_yank_for(proposal->current, link->name);
    g_autoptr(PwEntry) entry =
        make_entry(link, find_upstream_link(upstream, link), is_same ? published : NULL, yank);
    pw_index_put(proposal->edited, entry);
}

static bool propose_entries(const Job *job, GError **error)
{
    PwProposal *proposal = job->commit->proposal;
    PwResolveContext context =
        pw_fetcher_context(job->fetcher, job->import->index, proposal->current);
    PW_FOREACH(const PwLink, link, job->good)
        pw_context_project(&context, link->name->project);
    if (!pw_fetcher_fetch_wanted(job->fetcher, error))
        return false;
    const GError *failure = NULL;
    PW_FOREACH(const PwLink, link, job->good) {
        const PwProject *upstream = pw_context_project(&context, link->name->project);
        if (upstream->error && !pw_error_is(upstream->error, PW_ERROR_NOT_FOUND) &&
            upstream->source && upstream->source->url)
            failure = failure ?: upstream->error;
        put_entry(proposal, link, upstream);
    }
    if (failure)
        pw_problems_add(proposal->problems, PW_PROBLEM_UNREACHABLE, proposal->current->name, NULL,
                        "%s\ncopies of its files count as added wheels, until an import can ask it",
                        failure->message)
            ->severity = PW_SEVERITY_WARNING;
    return true;
}

/* Tells the gate that the old pages are not in the way. */
static void allow_takeover(const Job *job)
{
    const PwConfig *config = job->mirror->config;
    const PwIndex *edited = job->commit->proposal->edited;
    job->commit->proposal->is_served_already = true;
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(edited->projects);
    PW_FOREACH(const char, project, projects) {
        g_autofree char *path = g_strconcat(edited->name, "/", project, NULL);
        if (!pw_config_index(config, path) &&
            pw_takeover_is_possible(config->root, edited->name, project))
            g_hash_table_insert(job->commit->evidence->taken_paths, g_strdup(project), NULL);
    }
}

static bool share_files(const Job *job, GError **error)
{
    const PwIndex *index = job->commit->record->index;
    g_autoptr(PwLinkArray) taken = pw_link_array_borrowing();
    PW_FOREACH(PwLink, link, job->good) {
        PwEntry *entry = pw_index_find(index, link->name);
        if (entry && g_str_equal(entry->file->sha256, link->sha256))
            pw_link_array_append(taken, link);
    }
    g_autoptr(PwProblems) apart = pw_problems_new();
    bool is_done = pw_in_place_share(job->mirror->pool, taken, index->name, apart, error);
    pw_policy_apply(&job->import->index->policy, apart);
    pw_problems_sum_up(apart, "`find -links 1` shows each");
    pw_problems_add_all(job->mirror->problems, apart, index->name);
    return is_done;
}

/* A file that only we have failed on, as with a full disk, must not drop off a page that works. */
static bool would_drop_good_file(const Job *job)
{
    PW_FOREACH(const PwLink, link, job->import->is_in_place ? job->listed : NULL)
        if (link->error && !pw_in_place_is_bad_file(job->mirror->pool, link))
            return true;
    return false;
}

static void give_up(Job *job, const char *reason)
{
    const PwProposal *proposal = job->commit->proposal;
    const char *name = proposal->current->name;
    pw_problems_add_all(job->mirror->problems, proposal->problems, name);
    pw_problems_add(job->mirror->problems, PW_PROBLEM_REFUSED, name, NULL, "%s stays as it is: %s",
                    name, reason);
    g_ptr_array_remove(job->mirror->commits, g_steal_pointer(&job->commit));
}

static void judge(Job *job)
{
    const PwProposal *proposal = job->commit->proposal;
    if (job->import->is_in_place)
        allow_takeover(job);
    pw_commit_judge(job->mirror, job->commit);
    /* An empty index must not take the place of the old one. */
    if (proposal->is_refused || !g_hash_table_size(proposal->next->projects))
        give_up(job, "no file could be imported");
}

static bool has_place(PwMirror *mirror, const PwImport *import, const PwIndexRecord *record)
{
    const char *root = mirror->config->root, *name = import->index->name;
    bool can_take_over = pw_takeover_is_possible(root, name, NULL);
    if ((import->is_in_place && can_take_over) || pw_commit_has_place(mirror, record))
        return true;
    if (can_take_over)
        pw_events_note(mirror->opening.events,
                       "to take over the index that is there: pinwheel import %s %s/%s", name, root,
                       name);
    return false;
}

static bool propose_index(Job *job, GError **error)
{
    PwMirror *mirror = job->mirror;
    const char *name = job->import->index->name;
    PwIndexRecord *record = pw_mirror_record(mirror, name);
    if (!has_place(mirror, job->import, record))
        return true;
    g_autoptr(PwFetcher) fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    job->fetcher = fetcher;
    if (!fetcher)
        return false;
    g_autoptr(GPtrArray) skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) failure = NULL;
    job->listed = pw_old_index_read(job->fetcher, job->import, mirror->problems, skipped, &failure);
    if (!pw_stop_check(error))
        return false;
    if (!job->listed) {
        pw_problems_add(mirror->problems, pw_problem_code_of_error(failure), name, NULL,
                        "cannot import %s: %s", name, failure->message);
        return true;
    }
    if (!fetch_files(job, error))
        return false;
    job->commit = pw_commit_propose(mirror, record, PW_PROPOSAL_IMPORT, NULL);
    job->good = report_failures(job, skipped);
    if (would_drop_good_file(job))
        give_up(job, "its pages would lose a file that may be good");
    else if (propose_entries(job, error))
        judge(job);
    else
        return false;
    return true;
}

static bool commit_jobs(PwMirror *mirror, const GArray *jobs, GError **error)
{
    if (!pw_mirror_writes(mirror))
        return pw_commit_all(mirror, error);
    PW_FOREACH_VALUE(const Job, job, jobs)
        if (job->commit && job->import->is_in_place &&
            !pw_takeover_save_pages(mirror->config, job->commit->proposal->next, error))
            return false;
    if (!pw_commit_all(mirror, error))
        return false;
    PW_FOREACH_VALUE(const Job, job, jobs)
        if (job->commit && !share_files(job, error))
            return false;
    return true;
}

bool pw_import(PwMirror *mirror, const GArray *imports, GError **error)
{
    g_autofree char *staging = pw_mirror_state_path(mirror->config, STAGING);
    pw_in_place_begin(mirror->pool, staging);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Job));
    g_array_set_clear_func(jobs, clear_job);
    PW_FOREACH_VALUE(const PwImport, import, imports)
        g_array_append_val(jobs, ((Job){mirror, import, .fetcher = NULL}));
    PW_FOREACH_VALUE(Job, job, jobs)
        if (!propose_index(job, error))
            return false;
    return commit_jobs(mirror, jobs, error) &&
           (!pw_mirror_writes(mirror) || pw_mirror_has_errors(mirror, NULL) ||
            pw_fs_remove_tree(staging, error));
}
