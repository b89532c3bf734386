#include "mirror/inspector.h"

#include "base/digest.h"
#include "base/groups.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/workers.h"
#include "db/facts.h"
#include "inspect/wheel.h"

/* A mirror of many nightlies has gigabytes of facts, so little is in hand at a time. */
#define MOST_BYTES_IN_HAND ((gint64)4 << 30)
#define MOST_WHEELS_IN_HAND 256
#define MOST_UNSTORED_WEIGHT ((size_t)32 << 20)
#define MOST_CACHED_WEIGHT ((size_t)48 << 20)
#define MOST_NOTES_FOR_A_WHEEL 5

struct PwInspector {
    PwDb *db;
    const PwPool *pool;
    bool stores;
    const PwEvents *events;
    PwWorkers *workers;
    GHashTable *expected; /* filenames */
    GHashTable *early;   /* filename to PwFile: ready, as for its metadata, before it is expected */
    GHashTable *started; /* SHA-256 */
    GHashTable *unstored, *cache; /* SHA-256 to PwWheelFacts */
    size_t unstored_weight, cached_weight;
    GHashTable *offered;    /* SHA-256 to PwFile: every wheel that it was asked to read */
    GHashTable *by_project; /* those again */
    PwProgress progress;
};

typedef struct {
    PwInspector *inspector;
    char *filename, *sha256, *path;
    gint64 size;
    PwWheelFacts *facts;
    GError *error;
} Task;

static bool has_flaw(const PwWheelFacts *facts)
{
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        if (library->skipped)
            return true;
    return facts->refusal != NULL;
}

static void read_wheel(void *data)
{
    Task *task = data;
    if (pw_stop_check(&task->error))
        task->facts = pw_inspect_wheel(task->path, &task->error);
    if (!task->facts || !has_flaw(task->facts))
        return;
    /* Facts are kept for good, so damage to our copy must not pass for a flaw of the wheel. */
    g_autofree char *sha256 = pw_digest_file("sha256", task->path, &task->error);
    if (sha256 && !g_str_equal(sha256, task->sha256))
        pw_fail(&task->error, PW_ERROR_FAILED, "it is damaged; run `pinwheel verify --repair`");
}

static void note_skipped(const Task *task)
{
    const PwEvents *events = task->inspector->events;
    unsigned count = 0;
    PW_FOREACH(const PwLibrary, library, task->facts->libraries)
        if (library->skipped && count++ < MOST_NOTES_FOR_A_WHEEL)
            pw_events_note(events, "%s: skipped %.200s: %s", task->filename, library->path,
                           library->skipped);
    if (count > MOST_NOTES_FOR_A_WHEEL)
        pw_events_note(events, "%s: skipped %u more; the view wheel_libraries lists them",
                       task->filename, count - MOST_NOTES_FOR_A_WHEEL);
}

static void keep(PwInspector *inspector, const char *sha256, const PwWheelFacts *facts)
{
    inspector->unstored_weight += pw_wheel_facts_weight(facts);
    g_hash_table_insert(inspector->unstored, g_strdup(sha256), pw_wheel_facts_ref(facts));
}

static void take_result(void *data)
{
    g_autofree Task *task = data;
    PwInspector *inspector = task->inspector;
    inspector->progress.files_done++;
    inspector->progress.bytes_done += task->size;
    if (!task->error) {
        note_skipped(task);
        keep(inspector, task->sha256, task->facts);
    } else if (!pw_error_is(task->error, PW_ERROR_STOPPED)) {
        pw_events_note(inspector->events, "cannot inspect %s: %s", task->filename,
                       task->error->message);
    }
    g_clear_pointer(&task->facts, pw_wheel_facts_unref);
    g_clear_error(&task->error);
    g_free(task->filename);
    g_free(task->sha256);
    g_free(task->path);
}

static void note_offered(PwInspector *inspector, PwFile *file)
{
    if (g_hash_table_contains(inspector->offered, file->sha256))
        return;
    PwFile *copy = pw_file_copy(file);
    g_hash_table_insert(inspector->offered, (char *)copy->sha256, (void *)copy);
    pw_groups_add(inspector->by_project, copy->name->project, copy);
}

/* NULL if the wheel needs no reading. The task counts towards the progress from now on. */
static Task *new_task(PwInspector *inspector, const PwPool *pool, PwFile *file)
{
    if (!file->sha256)
        return NULL;
    note_offered(inspector, file);
    if (g_hash_table_contains(inspector->started, file->sha256) ||
        pw_db_has_facts(inspector->db, file->sha256))
        return NULL;
    char *path = pw_pool_find_copy(pool, file);
    if (!path)
        return NULL;
    g_hash_table_add(inspector->started, g_strdup(file->sha256));
    inspector->progress.files_total++;
    inspector->progress.bytes_total += file->size;
    Task *task = g_new(Task, 1);
    *task = (Task){inspector, g_strdup(file->name->text), g_strdup(file->sha256), path,
                   .size = file->size};
    return task;
}

static void remember(PwInspector *inspector, const char *sha256, const PwWheelFacts *facts)
{
    if (inspector->cached_weight > MOST_CACHED_WEIGHT) {
        g_hash_table_remove_all(inspector->cache);
        inspector->cached_weight = 0;
    }
    inspector->cached_weight += pw_wheel_facts_weight(facts);
    g_hash_table_insert(inspector->cache, g_strdup(sha256), pw_wheel_facts_ref(facts));
}

static bool store(PwInspector *inspector, GError **error)
{
    if (!inspector->stores || g_hash_table_size(inspector->unstored) == 0)
        return true;
    pw_db_begin(inspector->db);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, inspector->unstored);
    for (void *sha256, *facts; g_hash_table_iter_next(&iter, &sha256, &facts);) {
        pw_db_store_facts(inspector->db, sha256, facts);
        remember(inspector, sha256, facts);
    }
    if (!pw_db_commit(inspector->db, error))
        return false;
    g_hash_table_remove_all(inspector->unstored);
    inspector->unstored_weight = 0;
    return true;
}

static bool collect(PwInspector *inspector, bool wait, GError **error)
{
    pw_workers_collect(inspector->workers, wait);
    return inspector->unstored_weight <= MOST_UNSTORED_WEIGHT || store(inspector, error);
}

static void start_reading(PwInspector *inspector, PwFile *file)
{
    Task *task = new_task(inspector, inspector->pool, file);
    if (task)
        pw_workers_submit(inspector->workers, (PwTask){read_wheel, take_result, .data = task});
    /* What cannot be stored now stays in hand, and pw_inspector_read() reports the failure. */
    collect(inspector, false, NULL);
}

static void on_ready(PwFile *file, const PwWheelFacts *facts, void *data)
{
    PwInspector *inspector = data;
    if (facts) {
        if (g_hash_table_add(inspector->started, g_strdup(file->sha256)))
            keep(inspector, file->sha256, facts);
        collect(inspector, false, NULL);
        return;
    }
    if (g_hash_table_contains(inspector->expected, file->name->text)) {
        start_reading(inspector, file);
        return;
    }
    PwFile *copy = pw_file_copy(file);
    g_hash_table_replace(inspector->early, copy->name->text, (void *)copy);
}

static GHashTable *new_file_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pw_file_free);
}

static GHashTable *new_facts_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)pw_wheel_facts_unref);
}

PwInspector *pw_inspector_new(PwDb *db, PwPool *pool, bool stores, bool is_used,
                              const PwEvents *events)
{
    PwInspector *inspector = g_new(PwInspector, 1);
    *inspector =
        (PwInspector){.db = db,
                      .pool = pool,
                      .stores = stores,
                      .events = events,
                      .workers = pw_workers_new(NULL, NULL),
                      .expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .started = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .unstored = new_facts_table(),
                      .cache = new_facts_table(),
                      .offered = new_file_table(),
                      .early = new_file_table(),
                      .by_project = pw_groups_new(),
                      .progress.activity = "inspecting"};
    pw_pool_watch(pool,
                  (PwPoolWatch){is_used ? pw_inspect_plain_wheel : NULL, on_ready, inspector});
    return inspector;
}

void pw_inspector_free(PwInspector *inspector)
{
    pw_workers_free(inspector->workers);
    g_hash_table_unref(inspector->expected);
    g_hash_table_unref(inspector->early);
    g_hash_table_unref(inspector->started);
    g_hash_table_unref(inspector->unstored);
    g_hash_table_unref(inspector->cache);
    g_hash_table_unref(inspector->by_project);
    g_hash_table_unref(inspector->offered);
    g_free(inspector);
}

void pw_inspector_expect(PwInspector *inspector, const PwFilename *name)
{
    if (!pw_filename_is_wheel(name) || !g_hash_table_add(inspector->expected, g_strdup(name->text)))
        return;
    PwFile *ready = g_hash_table_lookup(inspector->early, name->text);
    if (ready)
        start_reading(inspector, ready);
}

static int compare_sizes(const void *a, const void *b)
{
    gint64 left = (*(Task *const *)a)->size, right = (*(Task *const *)b)->size;
    return (left < right) - (left > right);
}

/* The largest come first, so that no thread is left with one at the end. */
static GPtrArray *new_tasks(PwInspector *inspector, const PwPool *pool, const PwFileArray *files)
{
    GPtrArray *tasks = g_ptr_array_new();
    PW_FOREACH(PwFile, file, files) {
        if (!pw_filename_is_wheel(file->name))
            continue;
        Task *task = new_task(inspector, pool, file);
        if (task)
            g_ptr_array_add(tasks, task);
    }
    g_ptr_array_sort(tasks, compare_sizes);
    return tasks;
}

/* Collects results until the tasks that are not waiting in `rest` are few enough. */
static void make_room(PwInspector *inspector, PwProgress rest, unsigned most, GError **error)
{
    const PwProgress *progress = &inspector->progress;
    for (;;) {
        unsigned count = progress->files_total - progress->files_done - rest.files_total;
        gint64 bytes = progress->bytes_total - progress->bytes_done - rest.bytes_total;
        if (count <= most && bytes <= MOST_BYTES_IN_HAND)
            return;
        pw_events_progress(inspector->events, progress);
        collect(inspector, true, *error ? NULL : error);
    }
}

bool pw_inspector_read(PwInspector *inspector, const PwPool *pool, const PwFileArray *files,
                       GError **error)
{
    g_autoptr(GPtrArray) tasks = new_tasks(inspector, pool, files);
    g_autoptr(GError) failure = NULL;
    PwProgress rest = {.files_total = tasks->len};
    PW_FOREACH(const Task, task, tasks)
        rest.bytes_total += task->size;
    PW_FOREACH(Task, task, tasks) {
        make_room(inspector, rest, MOST_WHEELS_IN_HAND, &failure);
        rest.files_total--;
        rest.bytes_total -= task->size;
        if (failure) {
            pw_fail(&task->error, PW_ERROR_STOPPED, "the facts cannot be stored");
            take_result(task);
        } else {
            pw_workers_submit(inspector->workers, (PwTask){read_wheel, take_result, .data = task});
        }
    }
    make_room(inspector, rest, 0, &failure);
    if (inspector->progress.files_total > 0)
        pw_events_progress(inspector->events, &inspector->progress);
    inspector->progress = (PwProgress){.activity = inspector->progress.activity};
    if (failure)
        return pw_fail_with(error, g_steal_pointer(&failure));
    /* What was read before a stop is kept, so that the next run goes on from there. */
    return store(inspector, error) && pw_stop_check(error);
}

bool pw_inspector_has_facts(PwInspector *inspector, PwFile *file)
{
    return file->sha256 && (g_hash_table_contains(inspector->unstored, file->sha256) ||
                            pw_db_has_facts(inspector->db, file->sha256));
}

static PwWheelFacts *load(PwFile *file, void *data)
{
    PwInspector *inspector = data;
    if (!file->sha256)
        return NULL;
    const PwWheelFacts *known = g_hash_table_lookup(inspector->cache, file->sha256)
                                    ?: g_hash_table_lookup(inspector->unstored, file->sha256);
    if (known)
        return pw_wheel_facts_ref(known);
    PwWheelFacts *facts = pw_db_load_facts(inspector->db, file->sha256);
    if (facts)
        remember(inspector, file->sha256, facts);
    return facts;
}

/* The database does not know this run's new files yet. */
static PwFileArray *files_of(const char *project, void *data)
{
    PwInspector *inspector = data;
    PwFileArray *files = pw_db_load_published_files(inspector->db, project);
    const GPtrArray *offered = g_hash_table_lookup(inspector->by_project, project);
    PW_FOREACH(PwFile, file, offered)
        pw_file_array_append(files, pw_file_copy(file));
    return files;
}

PwFactsSource pw_inspector_source(PwInspector *inspector)
{
    return (PwFactsSource){load, files_of, inspector};
}
