#include "publish/publish.h"

#include "base/fs.h"
#include "base/stop.h"
#include "base/text.h"

#include "publish/union_page.h"

#define MOST_NAMED 3
#define METADATA ".metadata"

typedef struct {
    const char *union_pages; /* a scratch folder */
    const PwManifest *wanted;
    const PwSteps *plan;
    PwDestinationFs *fs;
    PwRecord *record;
    const PwEvents *events;
    PwPublished *published;
} Job;

static const PwStep *step_at(const PwSteps *plan, unsigned position)
{
    return &g_array_index(plan->steps, PwStep, position);
}

static void count_steps(const PwSteps *plan, unsigned start, unsigned end, PwPublished *counts)
{
    for (unsigned i = start; i < end; i++) {
        counts->deleted += step_at(plan, i)->deletes;
        counts->sent += !step_at(plan, i)->deletes;
        counts->bytes_sent += step_at(plan, i)->size;
    }
}

static bool check_foreign_files(const Job *job, const char *destination, GError **error)
{
    const PwSteps *plan = job->plan;
    g_autofree char *conflicts = pw_text_list(plan->conflicts, MOST_NAMED);
    g_autofree char *withheld = pw_text_list(plan->withheld, MOST_NAMED);
    g_autofree char *restored = pw_text_list(plan->restored, MOST_NAMED);
    if (plan->conflicts->len)
        return pw_fail(error, PW_ERROR_FAILED,
                       "files that this mirror did not put there are in the way: %s\n"
                       "nothing was sent; move them away, or publish to another place",
                       conflicts);
    if (plan->withheld->len)
        pw_events_note(job->events, "%s: leaving %s, which this mirror did not put there",
                       destination, withheld);
    if (plan->restored->len)
        pw_events_note(job->events, "%s: restoring %s, which someone changed there", destination,
                       restored);
    job->published->withheld = plan->withheld->len;
    return true;
}

static bool run_batch(const Job *job, unsigned start, unsigned end, GError **error)
{
    const PwStep *first = step_at(job->plan, start);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (unsigned i = start; i < end; i++) {
        char *path = step_at(job->plan, i)->path;
        if (first->is_union &&
            !pw_union_page_write(first->source, job->fs, path, job->union_pages, error))
            return false;
        g_ptr_array_add(paths, path);
    }
    if (first->deletes)
        return job->fs->remove(job->fs, paths, error);
    return job->fs->send(job->fs, first->is_union ? job->union_pages : first->source, paths, error);
}

static bool run_steps(const Job *job, GError **error)
{
    unsigned count = job->plan->steps->len;
    PwPublished total = {0};
    count_steps(job->plan, 0, count, &total);
    PwProgress progress = {"publishing", 0, count, 0, total.bytes_sent};
    bool going = true;
    for (unsigned start = 0; going && start < count; start = progress.files_done) {
        pw_events_progress(job->events, &progress);
        unsigned end = pw_steps_batch_end(job->plan, start, job->fs->keeps_headers);
        going = pw_stop_check(error) && run_batch(job, start, end, error);
        if (going)
            count_steps(job->plan, start, end, job->published);
        progress.files_done = going ? end : count;
        progress.bytes_done = job->published->bytes_sent;
    }
    if (count)
        pw_events_progress(job->events, &progress);
    return going;
}

/* A file is in the record before it is sent, so that after a kill it is known as ours. */
static bool run_plan(const Job *job, const PwPublishOptions *options, GError **error)
{
    PwManifest *recorded = job->record->manifest;
    pw_steps_note_begun(job->plan, job->wanted, recorded);
    g_clear_pointer(&recorded->revision, pw_revision_free);
    recorded->revision = pw_revision_copy(options->revision);
    recorded->is_complete = !job->plan->steps->len && !options->is_partial;
    if (!pw_fs_remove_tree(job->union_pages, error) || !pw_record_save(job->record, error) ||
        !run_steps(job, error))
        return false;
    pw_steps_note_done(job->plan, job->wanted, recorded);
    recorded->is_complete = !options->is_partial;
    return pw_record_save(job->record, error) && job->fs->sweep(job->fs, error) &&
           pw_fs_remove_tree(job->union_pages, error);
}

PwPublishPlan *pw_publish_plan(PwRecord *record, const char *root, const GArray *indexes,
                               const PwDeletionRule *rule, GError **error)
{
    g_autoptr(PwManifest) wanted = pw_inventory_take(root, indexes, record, error);
    PwSteps *steps = wanted ? pw_steps_plan(rule, wanted, record, error) : NULL;
    if (!steps)
        return NULL;
    PwPublishPlan *plan = g_new(PwPublishPlan, 1);
    *plan = (PwPublishPlan){record, g_steal_pointer(&wanted), steps};
    return plan;
}

void pw_publish_plan_free(PwPublishPlan *plan)
{
    pw_steps_free(plan->steps);
    pw_manifest_free(plan->wanted);
    g_free(plan);
}

GHashTable *pw_publish_new_files(const PwPublishPlan *plan)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH_VALUE(const PwStep, step, plan->steps->steps)
        if (step->phase == PW_PHASE_POOL)
            g_hash_table_add(
                paths,
                g_strndup(step->path,
                          strlen(step->path) -
                              (g_str_has_suffix(step->path, METADATA) ? strlen(METADATA) : 0)));
    return paths;
}

bool pw_publish_run(const PwPublishPlan *plan, const PwPublishOptions *options,
                    PwPublished *published, GError **error)
{
    PwRecord *record = plan->record;
    g_autofree char *union_pages = g_build_filename(record->folder, "union-pages", NULL);
    Job job = {union_pages, plan->wanted,    plan->steps, record->fs,
               record,      options->events, published};
    if (!check_foreign_files(&job, options->name, error))
        return false;
    /* A mirror that has just lost everything is not to leave a record beside its old one. */
    if (!record->saved && !plan->steps->steps->len && !g_hash_table_size(plan->wanted->pages))
        return true;
    if (options->dry_run)
        count_steps(plan->steps, 0, plan->steps->steps->len, published);
    return options->dry_run || run_plan(&job, options, error);
}
