#include "base/parallel.h"

#include "base/workers.h"

#include <stdatomic.h>

/* Fewer are not worth a thread's start. */
#define TURNS_PER_THREAD 16

typedef struct {
    atomic_uint next;
    unsigned count;
    PwTurnFunc work;
    void *data;
} Loop;

static void take_turns(void *data)
{
    Loop *loop = data;
    for (unsigned turn; (turn = loop->next++) < loop->count;)
        loop->work(turn, loop->data);
}

void pw_parallel_for(unsigned count, PwTurnFunc work, void *data)
{
    Loop loop = {.count = count, .work = work, .data = data};
    g_autoptr(PwWorkers) workers = pw_workers_new(NULL, NULL);
    /* A task runs beside other work, from which it should take no more cores. */
    unsigned cores = pw_is_worker_thread() ? 1 : g_get_num_processors();
    for (unsigned i = 1; i < MIN(count / TURNS_PER_THREAD, cores); i++)
        pw_workers_submit(workers, (PwTask){take_turns, .data = &loop});
    take_turns(&loop);
    pw_workers_wait(workers);
}
