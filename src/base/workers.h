/* Threads for hashing, writing and unpacking. One thread submits and collects. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PwWorkers PwWorkers;

/* The tasks of a lane run one at a time, in order. Starts as zeros. */
typedef struct {
    bool is_busy;
} PwLane;

typedef struct {
    void (*work)(void *data); /* on a worker */
    void (*done)(void *data); /* afterwards, in pw_workers_collect(); or NULL */
    void *data;
    PwLane *lane;  /* or NULL */
    size_t memory; /* what `work` will free */
} PwTask;

/* A worker calls `wake`, unless it is NULL, when there is something to collect. */
PwWorkers *pw_workers_new(void (*wake)(void *data), void *data);
/* Waits for the tasks first. */
void pw_workers_free(PwWorkers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwWorkers, pw_workers_free)

/* Blocks while the waiting tasks hold too much memory. */
void pw_workers_submit(PwWorkers *workers, PwTask task);
/* With `wait`, first waits until there is something to collect or nothing left to do. */
void pw_workers_collect(PwWorkers *workers, bool wait);
/* Collects until nothing is left. */
void pw_workers_wait(PwWorkers *workers);
bool pw_workers_are_idle(PwWorkers *workers);
/* Whether this is a task calling. */
bool pw_is_worker_thread(void);
