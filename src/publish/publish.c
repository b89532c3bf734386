#include "publish/publish.h"

#include "base/fs.h"
#include "base/stop.h"
#include "base/text.h"
#include "publish/inventory.h"
#include "publish/record.h"
#include "publish/steps.h"
#include "publish/union_page.h"

#define MOST_NAMED 3

typedef struct {
    const char *root;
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

/* Damage that reached the destination would stay, since its files are known by their size. */
static bool check_pool(const Job *job, GError **error)
{
    for (unsigned i = 0; i < job->plan->steps->len; i++) {
        const PwStep *step = step_at(job->plan, i);
        if (step->phase == PW_PHASE_POOL &&
            !pw_inventory_check(job->root, step->path, pw_manifest_file(job->wanted, step->path),
                                error))
            return false;
    }
    return true;
}

static bool run_batch(const Job *job, unsigned start, unsigned end, GError **error)
{
    const PwStep *first = step_at(job->plan, start);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (unsigned i = start; i < end; i++) {
        char *path = step_at(job->plan, i)->path;
        if (first->is_union &&
            !pw_union_page_write(job->root, job->fs, path, job->union_pages, error))
            return false;
        g_ptr_array_add(paths, path);
    }
    if (first->deletes)
        return job->fs->remove(job->fs, paths, error);
    return job->fs->send(job->fs, first->is_union ? job->union_pages : job->root, paths, error);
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
static bool run_plan(const Job *job, GError **error)
{
    PwManifest *recorded = pw_record_manifest(job->record);
    pw_steps_note_begun(job->plan, job->wanted, recorded);
    if (!pw_fs_remove_tree(job->union_pages, error) || !check_pool(job, error) ||
        !pw_record_save(job->record, error) || !run_steps(job, error))
        return false;
    pw_steps_note_done(job->plan, job->wanted, recorded);
    return pw_record_save(job->record, error) && job->fs->sweep(job->fs, error) &&
           pw_fs_remove_tree(job->union_pages, error);
}

static PwDestinationFs *open_destination(const PwConfig *config, const char *to, GError **error)
{
    return g_path_is_absolute(to) ? pw_destination_open_folder(to, error)
                                  : pw_destination_open_remote(config, to, error);
}

bool pw_publish(const PwConfig *config, const PwDestination *destination, const GPtrArray *indexes,
                bool dry_run, const PwEvents *events, PwPublished *published, GError **error)
{
    *published = (PwPublished){0};
    g_autoptr(PwManifest) wanted = pw_inventory_take(config->root, indexes, error);
    g_autoptr(PwDestinationFs) fs =
        wanted ? open_destination(config, destination->to, error) : NULL;
    g_autoptr(PwRecord) record = fs ? pw_record_open(config, destination->name, fs, error) : NULL;
    g_autoptr(PwSteps) plan =
        record ? pw_steps_plan(config->root, wanted, pw_record_manifest(record), fs, error) : NULL;
    g_autofree char *union_pages =
        g_build_filename(config->state, "published", "union-pages", NULL);
    Job job = {config->root, union_pages, wanted, plan, fs, record, events, published};
    if (!plan || !check_foreign_files(&job, destination->name, error))
        return false;
    if (dry_run)
        count_steps(plan, 0, plan->steps->len, published);
    return dry_run || run_plan(&job, error);
}
