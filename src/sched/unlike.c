/* What the scheduler adds for unlike cores. Waiting callers stand aside there, so a slot is always
 * its own worker's.
 *
 * An item that only big or only little cores may run is reserved: it waits in a deque that only
 * they look at. No worker that may run it sleeps while it is there.
 *
 * An item that a big core would merely finish sooner is never queued for one, since it could then
 * wait while little cores idle. It is given to a worker that is idle, or stays where it is. */
#include "sched/state.h"
#include "sched/tuning.h"

void gri_adopt_kinds(gri_scheduler *scheduler, const gri_kinds *kinds)
{
    scheduler->kinds = *kinds;
    uint32_t big_speeds = 0;
    for (uint32_t slot = 0; slot < scheduler->worker_count; slot++) {
        const gri_kind *kind = &scheduler->kinds.items[gri_kind_of_slot(kinds, slot)];
        scheduler->workers[slot].kind = kind;
        scheduler->workers_on[kind->cores]++;
        big_speeds += kind->cores == GRI_BIG_CORES ? kind->speed : 0;
    }
    uint32_t big_count = scheduler->workers_on[GRI_BIG_CORES];
    scheduler->big_speed = big_speeds / (uint32_t)gri_max(big_count, 1);
    atomic_init(&scheduler->idle_big, big_count);
}

/* ---- Reserved items. */

static gri_deque *reserved_for(const gri_job *job, gri_cores cores)
{
    return &job->reserved[cores - GRI_BIG_CORES];
}

/* A stopped job runs no more tiles. And workers that wait inside tiles run only what they await, so
 * a big and a little one could wait for each other for ever, if neither stood in. */
static bool may_run(const gri_thread *thread, const gri_job *job, gri_cores cores)
{
    const gri_scheduler *scheduler = thread->scheduler;
    return gri_kind_is_among(gri_kind_of(thread), cores) || gri_job_is_stopped(job) ||
           (thread->nested &&
            atomic_load(&scheduler->blocked_on[cores]) == scheduler->workers_on[cores]);
}

static gri_deque *find_reserved(const gri_thread *thread, const gri_job *job)
{
    for (gri_cores cores = GRI_BIG_CORES; cores < GRI_CORES_END; cores++)
        if (gri_deque_has_items(reserved_for(job, cores)) && may_run(thread, job, cores))
            return reserved_for(job, cores);
    return NULL;
}

bool gri_has_reserved_work(const gri_thread *thread, const gri_job *job)
{
    return find_reserved(thread, job) != NULL;
}

uint32_t gri_take_reserved(const gri_thread *thread)
{
    gri_deque *deque = find_reserved(thread, thread->job);
    return deque ? gri_deque_steal(deque) : GRI_NO_ITEM;
}

static bool is_needed(const gri_thread *sleeper)
{
    if (sleeper->awaited && !sleeper->nested)
        return false;
    for (const gri_job *job = sleeper->scheduler->jobs; job; job = job->next)
        if ((!sleeper->awaited || job->root == sleeper->awaited) && find_reserved(sleeper, job))
            return true;
    return false;
}

void gri_wake_for_reserved(gri_scheduler *scheduler)
{
    for (gri_thread *sleeper = scheduler->sleepers, *next; sleeper; sleeper = next) {
        next = sleeper->next_sleeper;
        if (is_needed(sleeper))
            gri_wake(sleeper);
    }
}

static gri_cores cores_of(const gri_job *job, uint32_t item)
{
    return item % GRI_ITEM_KINDS == GRI_ITEM_RESUMED
               ? GRI_ANY_CORES
               : job->program->tasks[item / GRI_ITEM_KINDS].cores;
}

bool gri_reserve(gri_job *job, uint32_t item)
{
    gri_cores cores = cores_of(job, item);
    if (cores == GRI_ANY_CORES)
        return false;
    uv_mutex_lock(&job->scheduler->lock);
    gri_deque_stage(reserved_for(job, cores), 0, item);
    gri_deque_publish(reserved_for(job, cores), 1);
    gri_wake_for_reserved(job->scheduler);
    uv_mutex_unlock(&job->scheduler->lock);
    return true;
}

/* ---- Gifts. */

static uint32_t count_idle_big(const gri_job *job)
{
    uint32_t count = atomic_load_explicit(&job->scheduler->idle_big, memory_order_relaxed);
    for (uint32_t slot = 0; slot < job->scheduler->workers_on[GRI_BIG_CORES]; slot++)
        count += atomic_load_explicit(&job->gifts[slot], memory_order_relaxed) == GRI_GIFT_WANTED;
    return count;
}

/* The job cannot end before the worker comes for the item, so it is safe to point at. */
static bool send_for_worker(gri_job *job, uint32_t item)
{
    gri_scheduler *scheduler = job->scheduler;
    bool found = false;
    uv_mutex_lock(&scheduler->lock);
    for (uint32_t slot = 0; !found && slot < scheduler->workers_on[GRI_BIG_CORES]; slot++) {
        gri_thread *worker = &scheduler->workers[slot].thread;
        found = !worker->job && !worker->errand;
        if (!found)
            continue;
        atomic_store(&job->gifts[slot], item);
        worker->errand = job;
        atomic_fetch_sub(&scheduler->idle_big, 1);
        if (worker->asleep)
            gri_wake(worker);
    }
    uv_mutex_unlock(&scheduler->lock);
    return found;
}

static bool give_to_big(gri_job *job, uint32_t item)
{
    for (uint32_t slot = 0; slot < job->scheduler->workers_on[GRI_BIG_CORES]; slot++) {
        uint32_t wanted = GRI_GIFT_WANTED;
        if (atomic_compare_exchange_strong(&job->gifts[slot], &wanted, item))
            return true;
    }
    return atomic_load(&job->scheduler->idle_big) > 0 && send_for_worker(job, item);
}

static bool may_leave_to_big(const gri_thread *thread, const gri_task *task)
{
    return gri_kind_of(thread)->cores == GRI_LITTLE_CORES && task->cores == GRI_ANY_CORES &&
           !gri_job_is_stopped(thread->job);
}

bool gri_leaves_tiles(const gri_thread *thread, const gri_task *task, gri_deal *deal)
{
    if (!may_leave_to_big(thread, task))
        return false;
    const gri_job *job = thread->job;
    gri_relief relief = {thread->scheduler->big_speed, gri_deal_big_count(deal),
                         count_idle_big(job)};
    uint32_t untaken = gri_deal_untaken(deal, job->share_count);
    return untaken > 0 && gri_relief_is_sooner(relief, gri_kind_of(thread)->speed, untaken);
}

bool gri_leave_ticket(const gri_thread *thread, uint32_t task, gri_deal *deal)
{
    return gri_leaves_tiles(thread, &thread->job->program->tasks[task], deal) &&
           (give_to_big(thread->job, gri_item(task, GRI_ITEM_TICKET)) || gri_deal_park(deal));
}

/* Whether a big worker would be left idle, even once all that is queued had been taken. */
static bool has_big_to_spare(const gri_job *job)
{
    size_t idle = count_idle_big(job);
    size_t queued = job->agenda ? gri_agenda_count(job->agenda) : 0;
    for (uint32_t i = 0; queued < idle && i <= job->scheduler->slot_count; i++)
        queued += gri_deque_count(&job->deques[i]);
    return queued < idle && !gri_deque_has_items(reserved_for(job, GRI_BIG_CORES));
}

bool gri_pass_on(const gri_thread *thread, uint32_t item)
{
    gri_job *job = thread->job;
    if (!may_run(thread, job, cores_of(job, item)))
        return gri_reserve(job, item);
    const gri_task *task = &job->program->tasks[item / GRI_ITEM_KINDS];
    bool computes = task->tiles > 0 || task->behaviour->count_tiles;
    if (item % GRI_ITEM_KINDS != GRI_ITEM_READY || !computes || !may_leave_to_big(thread, task))
        return false;
    /* A policy may be keeping the big cores free for what comes next. */
    const gri_guidance *guidance = job->program->guidance;
    if (guidance && guidance->queue.planned[item / GRI_ITEM_KINDS].processor == thread->slot)
        return false;
    return has_big_to_spare(job) && give_to_big(job, item);
}

void gri_deal_by_speed(const gri_job *job, const gri_task *task, gri_deal *deal, uint32_t tiles)
{
    uint32_t weights[GRI_MAX_SHARES] = {0};
    for (uint32_t slot = 0; slot < job->scheduler->slot_count; slot++) {
        const gri_kind *kind = job->scheduler->workers[slot].kind;
        weights[slot % GRI_MAX_SHARES] += gri_kind_is_among(kind, task->cores) ? kind->speed : 0;
    }
    gri_deal_start_weighted(deal, job->share_count, tiles, weights);
}
