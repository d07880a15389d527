/* Starting and stopping the worker threads. */
#include "sched/state.h"

#include "base/signals.h"

static void run_worker(void *argument)
{
    gri_worker *worker = argument;
    gri_scheduler *scheduler = worker->thread.scheduler;
    if (scheduler->hook.call)
        scheduler->hook.call(scheduler->hook.user, (int)(worker - scheduler->workers));
    uv_mutex_lock(&scheduler->lock);
    scheduler->ready_count++;
    uv_cond_broadcast(&scheduler->changed);
    gri_work(&worker->thread);
    uv_mutex_unlock(&scheduler->lock);
}

/* Until then, waking a worker would find none asleep. */
static void await_workers(gri_scheduler *scheduler)
{
    uv_mutex_lock(&scheduler->lock);
    while (scheduler->ready_count < scheduler->started_count)
        uv_cond_wait(&scheduler->changed, &scheduler->lock);
    uv_mutex_unlock(&scheduler->lock);
}

static int start_worker(gri_scheduler *scheduler)
{
    gri_worker *worker = &scheduler->workers[scheduler->started_count];
    worker->thread = (gri_thread){.scheduler = scheduler,
                                  .until = GR_FOREVER,
                                  .slot = scheduler->started_count,
                                  .alarm = &worker->alarm};
    int failure = uv_cond_init(&worker->alarm);
    if (failure)
        return failure;
    failure = uv_thread_create(&worker->handle, run_worker, worker);
    if (failure)
        uv_cond_destroy(&worker->alarm);
    else
        scheduler->started_count++;
    return failure;
}

static int start_workers(gri_scheduler *scheduler)
{
    sigset_t callers = gri_block_signals();
    int failure = 0;
    while (!failure && scheduler->started_count < scheduler->worker_count)
        failure = start_worker(scheduler);
    gri_restore_signals(&callers);
    await_workers(scheduler);
    return failure;
}

static gri_scheduler *allocate_scheduler(const gr_allocator *allocator, uint32_t workers)
{
    uint32_t slots = workers > 0 ? workers : 1;
    gri_scheduler *scheduler = gri_allocate_zeroed(
        allocator, sizeof *scheduler + workers * sizeof(gri_worker) + slots * sizeof(bool));
    if (!scheduler)
        return NULL;
    if (allocator)
        scheduler->allocator = *allocator;
    scheduler->slot_count = scheduler->free_slots = slots;
    scheduler->worker_count = workers;
    scheduler->workers = (gri_worker *)(scheduler + 1);
    scheduler->slot_taken = (bool *)(scheduler->workers + workers);
    if (uv_mutex_init(&scheduler->lock) == 0) {
        if (uv_cond_init(&scheduler->changed) == 0)
            return scheduler;
        uv_mutex_destroy(&scheduler->lock);
    }
    gri_release(allocator, scheduler);
    return NULL;
}

gr_status gri_scheduler_create(const gr_allocator *allocator, uint32_t workers,
                               const gri_kinds *kinds, gri_worker_hook hook,
                               gri_scheduler **scheduler, gr_error *error)
{
    *scheduler = allocate_scheduler(allocator, workers);
    if (!*scheduler)
        return GRI_NO_MEMORY(error);
    (*scheduler)->hook = hook;
    if (kinds && kinds->count > 0)
        gri_adopt_kinds(*scheduler, kinds);
    int failure = start_workers(*scheduler);
    if (!failure)
        return GR_OK;
    uint32_t started = (*scheduler)->started_count;
    gri_scheduler_destroy(*scheduler);
    *scheduler = NULL;
    return GRI_FAIL(error, GR_SYSTEM, "worker thread %u of %u cannot start: %s", started + 1,
                    workers, uv_strerror(failure));
}

void gri_scheduler_destroy(gri_scheduler *scheduler)
{
    if (!scheduler)
        return;
    uv_mutex_lock(&scheduler->lock);
    scheduler->stopping = true;
    gri_wake_all(scheduler, NULL);
    uv_mutex_unlock(&scheduler->lock);
    for (uint32_t i = 0; i < scheduler->started_count; i++) {
        uv_thread_join(&scheduler->workers[i].handle);
        uv_cond_destroy(&scheduler->workers[i].alarm);
    }
    uv_cond_destroy(&scheduler->changed);
    uv_mutex_destroy(&scheduler->lock);
    gr_allocator allocator = scheduler->allocator;
    gri_release(&allocator, scheduler);
}

uint32_t gri_scheduler_slots(const gri_scheduler *scheduler)
{
    return scheduler->slot_count;
}
