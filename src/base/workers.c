/* POSIX threads, not GLib's: ThreadSanitizer cannot see into a GMutex. */
#include "base/workers.h"

#include <pthread.h>

#define MOST_THREADS 64
#define MOST_MEMORY (8 * 1024 * 1024)

typedef struct {
    PwTask task;
    GList link;
} Entry;

struct PwWorkers {
    void (*wake)(void *data);
    void *wake_data;
    pthread_t threads[MOST_THREADS];
    unsigned thread_count, most_threads;

    pthread_mutex_t lock; /* guards all that follows, and the lanes */
    pthread_cond_t has_work, has_finished;
    GQueue waiting, finished;
    unsigned unfinished;
    size_t memory;
    bool is_closing;
};

static _Thread_local bool is_worker;

PwWorkers *pw_workers_new(void (*wake)(void *data), void *data)
{
    PwWorkers *workers = g_new0(PwWorkers, 1);
    workers->wake = wake;
    workers->wake_data = data;
    workers->most_threads = CLAMP(g_get_num_processors(), 2, MOST_THREADS);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_work, NULL);
    pthread_cond_init(&workers->has_finished, NULL);
    return workers;
}

static Entry *take_runnable(PwWorkers *workers)
{
    for (GList *link = workers->waiting.head; link; link = link->next) {
        Entry *entry = link->data;
        if (entry->task.lane && entry->task.lane->is_busy)
            continue;
        if (entry->task.lane)
            entry->task.lane->is_busy = true;
        g_queue_unlink(&workers->waiting, link);
        return entry;
    }
    return NULL;
}

static void finish(PwWorkers *workers, Entry *entry)
{
    if (entry->task.lane)
        entry->task.lane->is_busy = false;
    if (entry->task.lane && workers->waiting.length > 1)
        pthread_cond_signal(&workers->has_work);
    workers->memory -= entry->task.memory;
    workers->unfinished--;
    if (workers->wake && entry->task.done && !workers->finished.head)
        workers->wake(workers->wake_data);
    if (entry->task.done)
        g_queue_push_tail_link(&workers->finished, &entry->link);
    else
        g_free(entry);
    pthread_cond_signal(&workers->has_finished);
}

static void *run_thread(void *data)
{
    PwWorkers *workers = data;
    is_worker = true;
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_closing) {
        Entry *entry = take_runnable(workers);
        if (!entry) {
            pthread_cond_wait(&workers->has_work, &workers->lock);
            continue;
        }
        pthread_mutex_unlock(&workers->lock);
        entry->task.work(entry->task.data);
        pthread_mutex_lock(&workers->lock);
        finish(workers, entry);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static void add_thread(PwWorkers *workers)
{
    int cause = pthread_create(&workers->threads[workers->thread_count], NULL, run_thread, workers);
    if (cause == 0)
        workers->thread_count++;
    else if (workers->thread_count == 0)
        g_error("cannot start a thread: %s", g_strerror(cause));
}

void pw_workers_submit(PwWorkers *workers, PwTask task)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.task = task, .link.data = entry};
    pthread_mutex_lock(&workers->lock);
    while (workers->memory > MOST_MEMORY)
        pthread_cond_wait(&workers->has_finished, &workers->lock);
    workers->memory += task.memory;
    g_queue_push_tail_link(&workers->waiting, &entry->link);
    if (++workers->unfinished > workers->thread_count &&
        workers->thread_count < workers->most_threads)
        add_thread(workers);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->has_work);
}

void pw_workers_collect(PwWorkers *workers, bool wait)
{
    pthread_mutex_lock(&workers->lock);
    while (wait && !workers->finished.head && workers->unfinished > 0)
        pthread_cond_wait(&workers->has_finished, &workers->lock);
    GQueue finished = workers->finished;
    g_queue_init(&workers->finished);
    pthread_mutex_unlock(&workers->lock);
    for (GList *link; (link = g_queue_pop_head_link(&finished));) {
        g_autofree Entry *entry = link->data;
        entry->task.done(entry->task.data);
    }
}

bool pw_workers_are_idle(PwWorkers *workers)
{
    pthread_mutex_lock(&workers->lock);
    bool are_idle = workers->unfinished == 0 && !workers->finished.head;
    pthread_mutex_unlock(&workers->lock);
    return are_idle;
}

bool pw_is_worker_thread(void)
{
    return is_worker;
}

void pw_workers_wait(PwWorkers *workers)
{
    while (!pw_workers_are_idle(workers))
        pw_workers_collect(workers, true);
}

void pw_workers_free(PwWorkers *workers)
{
    pw_workers_wait(workers);
    pthread_mutex_lock(&workers->lock);
    workers->is_closing = true;
    pthread_cond_broadcast(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->thread_count; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->has_work);
    pthread_cond_destroy(&workers->has_finished);
    pthread_mutex_destroy(&workers->lock);
    g_free(workers);
}
